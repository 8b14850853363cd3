import { type Diagnosis, diagnosis, isSettingsProvider, messageOf, PROVIDER_SETTINGS } from '@forge/domain';
import { defaultModelOf } from '../models/workspace-models';
import { unseal } from '../platform/cipher';
import type { Platform } from '../platform/platform';
import { checkReadiness } from '../platform/readiness';
import { runSql } from '../platform/sql';
import { countWorkers } from '../platform/workers';
import { Secret } from '../secrets/entities';

async function whySecretsFail({ db, settings }: Platform): Promise<string | undefined> {
  try {
    for (const secret of await db.manager.createQueryBuilder(Secret, 's').addSelect('s.sealed').getMany())
      unseal(settings.secretKey, secret, secret.sealed);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function whyNoModel({ db, settings }: Platform): Promise<string | undefined> {
  const without = await runSql<{ name: string }>(
    db.manager,
    'SELECT name FROM workspaces WHERE default_model IS NULL ORDER BY name LIMIT 5',
    [],
  );
  if (without.length === 0) return undefined;
  const model = defaultModelOf(settings, [], null);
  if (!model) {
    const names = without.map(({ name }) => name).join(', ');
    return `None is chosen in ${names}, and FORGE_AI_MODEL is not set, so only agents that name a model can run there.`;
  }
  return isSettingsProvider(model.provider) && !(model.provider in settings.providers)
    ? `${model.id} needs ${PROVIDER_SETTINGS[model.provider].needs}.`
    : undefined;
}

/** What can be told from Postgres and Temporal. It changes nothing. */
export async function diagnose(platform: Platform): Promise<Diagnosis[]> {
  const { db, settings } = platform;
  const ready = await checkReadiness(platform);
  const { address, namespace } = settings.temporal;
  const found = [
    diagnosis('Postgres', 'It answers.', !ready.postgres && 'It does not answer.'),
    diagnosis(
      'Temporal',
      `It answers at ${address}.`,
      !ready.temporal && `There is no answer from ${address} for the namespace ${namespace}.`,
    ),
    diagnosis(
      'Migrations',
      'All are applied.',
      !ready.migrations && 'The database is behind. Run `forge migrate`.',
    ),
  ];
  if (!ready.migrations) return found;

  const workers = await countWorkers(db.manager);
  const late = await runSql(
    db.manager,
    `SELECT FROM run_outbox WHERE created_at < now() - $1 * interval '1 millisecond' - interval '1 minute' LIMIT 1`,
    [2 * settings.sweepIntervalMs],
  );
  const vectors = await runSql(db.manager, `SELECT FROM pg_extension WHERE extname = 'vector'`, []);
  return [
    ...found,
    diagnosis(
      'Workers',
      `${workers} alive.`,
      workers === 0 && 'None is alive, so runs wait. Start `forge worker`.',
    ),
    diagnosis(
      'Sweep',
      'Nothing is overdue.',
      late.length > 0 && "Temporal has not heard of some starts or decisions. Look at the workers' logs.",
    ),
    diagnosis('Secrets', 'All can be decrypted.', await whySecretsFail(platform)),
    diagnosis('Default model', 'Every workspace has one.', await whyNoModel(platform), 'warning'),
    diagnosis(
      'pgvector',
      'It is installed.',
      vectors.length === 0 && 'It is not installed, so searches go by words alone.',
      'warning',
    ),
  ];
}
