import { Code } from 'lucide-react';
import { lazy, Suspense } from 'react';
import { Loading } from '../../../../ui/states';
import type { KindEditor } from './kind';

const CodeField = lazy(async () => ({ default: (await import('../../fields/code-field')).CodeField }));

export const code: KindEditor<'code'> = {
  label: 'Code',
  icon: Code,
  hint: 'Sort, filter or reshape data in JavaScript',
  blank: { code: '' },
  Form: ({ slot }) => (
    <Suspense fallback={<Loading />}>
      <CodeField slot={slot.at('code').holding(slot.value.code)} />
    </Suspense>
  ),
};
