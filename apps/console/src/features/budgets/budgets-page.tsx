import { Button } from '@mantine/core';
import { Plus, Wallet } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { editColumn } from '../../ui/edit-column';
import { Page } from '../../ui/page';
import { EmptyState } from '../../ui/states';
import { WhenLoaded } from '../../ui/when-loaded';
import { DeleteDialog } from '../definitions/delete-dialog';
import { asDocument } from '../definitions/documents';
import { useAdding } from '../settings/adding';
import { BudgetDialog } from './budget-dialog';
import { type BudgetRow, BudgetTable, useBudgets } from './budget-table';

export function BudgetsPage(): ReactNode {
  const query = useBudgets();
  const adding = useAdding();
  const [editing, setEditing] = useState<BudgetRow>();
  const [deleting, setDeleting] = useState<BudgetRow>();
  const actions = editColumn<BudgetRow>(setEditing, setDeleting);
  return (
    <Page
      title="Budgets"
      description="The most that may be spent on models. Days and months end at midnight UTC."
      actions={
        <Button leftSection={<Plus />} onClick={adding.open}>
          New budget
        </Button>
      }
    >
      <WhenLoaded query={query}>
        {({ budgets }) =>
          budgets.length > 0 ? (
            <BudgetTable rows={budgets} more={[actions]} />
          ) : (
            <EmptyState icon={Wallet} title="No budgets yet" manual="operating/budgets">
              Set one for the workspace, or for some agents. It warns at 80%, and refuses any call that could
              pass it.
            </EmptyState>
          )
        }
      </WhenLoaded>
      {adding.name !== undefined && (
        <BudgetDialog budget={{ name: adding.name }} onSaved={query.refresh} onClose={adding.close} />
      )}
      {editing && (
        <BudgetDialog
          budget={asDocument<'budget'>(editing.document)}
          base={editing}
          onSaved={query.refresh}
          onClose={() => setEditing(undefined)}
        />
      )}
      {deleting && (
        <DeleteDialog
          definition={asDocument<'budget'>(deleting.document)}
          onDeleted={query.refresh}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </Page>
  );
}
