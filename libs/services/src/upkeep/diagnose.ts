import { type Diagnosis, diagnosis, isSettingsProvider, PROVIDER_SETTINGS } from '@forge/domain';
import { defaultModelOf } from '../models/workspace-models';
import { keysOf } from '../platform/cipher';
import type { Platform } from '../platform/platform';
import { checkReadiness } from '../platform/readiness';
import { isRetired } from '../platform/secret-keys';
import { oneRow, runSql } from '../platform/sql';
import { isUp, UP_SINCE } from '../platform/uptime';
import { countWorkers } from '../platform/workers';
import { diagnoseSignOn } from '../sign-on/diagnose';
import { describeValues, surveySealedValues } from './sealed-values';

async function diagnoseSecrets({ db, settings }: Platform): Promise<Diagnosis> {
  const { previous } = settings.secretKeys();
  const { counts, unreadable } = await surveySealedValues(db.manager, keysOf(settings));
  if (unreadable.length > 0) {
    const fault =
      `FORGE_SECRET_KEY is not the key that these were saved with, so they cannot be decrypted: ${describeValues(unreadable)}. ` +
      'Give that key as FORGE_SECRET_KEY_PREVIOUS and run `forge rotate-key`, or set them again.';
    return diagnosis('Secrets', '', fault);
  }
  const unfinished =
    previous &&
    (counts.has(previous) || !(await isRetired(db.manager, previous))
      ? 'The old key is still needed. Run `forge rotate-key`.'
      : 'The old key is no longer needed. Remove FORGE_SECRET_KEY_PREVIOUS.');
  return diagnosis('Secrets', 'All can be decrypted.', unfinished, 'warning');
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

const NOT_REBUILT =
  'Temporal lacks the workflows of the open runs: it has lost its data, is another server, or the database was restored. ' +
  'A worker resumes the runs from Postgres by itself.';

async function whyWorkersIdle({ db }: Platform, workers: number): Promise<string | undefined> {
  if (workers === 0) return 'None is alive, so runs wait. Start `forge worker`.';
  return (await isUp(db.manager))
    ? undefined
    : "None reaches Temporal, so runs wait. Look at the workers' logs.";
}

async function whySweepLags({ db, settings }: Platform): Promise<string | undefined> {
  const { unheard, stopped } = await oneRow<{ unheard: boolean; stopped: boolean }>(
    db.manager,
    `SELECT EXISTS (SELECT FROM run_outbox WHERE created_at < due - interval '1 minute') AS unheard,
       EXISTS (SELECT FROM temporal_namespaces WHERE in_use AND ${UP_SINCE} < due - interval '10 minutes'
         AND coalesce(swept_at, '-infinity') < due - interval '10 minutes') AS stopped
     FROM (SELECT now() - $1 * interval '1 millisecond' AS due) sweep`,
    [2 * settings.sweepIntervalMs],
  );
  if (stopped) return 'It has stopped running. See whether its schedule is paused in Temporal.';
  return unheard
    ? "Temporal has not heard of some starts or decisions. Look at the workers' logs."
    : undefined;
}

/** What can be told from Postgres and Temporal. It changes nothing. */
export async function diagnose(platform: Platform): Promise<Diagnosis[]> {
  const { db, settings } = platform;
  const ready = await checkReadiness(platform);
  const { address, namespace } = settings.temporal;
  const found = [
    diagnosis('Postgres', 'It answers.', ready.postgres ? ready.storageFault : 'It does not answer.'),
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
  const vectors = await runSql(db.manager, `SELECT FROM pg_extension WHERE extname = 'vector'`, []);
  return [
    ...found,
    diagnosis('Workers', `${workers} alive.`, await whyWorkersIdle(platform, workers)),
    diagnosis('Recovery', 'No runs wait to be resumed.', !ready.recovered && NOT_REBUILT),
    diagnosis('Sweep', 'Nothing is overdue.', await whySweepLags(platform)),
    await diagnoseSecrets(platform),
    ...(await diagnoseSignOn(platform)),
    diagnosis('Default model', 'Every workspace has one.', await whyNoModel(platform), 'warning'),
    diagnosis(
      'pgvector',
      'It is installed.',
      vectors.length === 0 && 'It is not installed, so searches go by words alone.',
      'warning',
    ),
  ];
}
