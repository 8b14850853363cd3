import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { TextLink } from '../../ui/links';
import { Section } from '../../ui/page';
import { WhenLoaded } from '../../ui/when-loaded';
import { BudgetTable, useBudgets } from './budget-table';

/** On Usage, for admins. */
export function BudgetsSection(): ReactNode {
  const query = useBudgets();
  return (
    <Section title="Budgets">
      <WhenLoaded query={query}>
        {({ budgets }) => (
          <>
            {budgets.length > 0 && <BudgetTable rows={budgets} />}
            <Text size="sm" c="dimmed" mt="xs">
              {budgets.length > 0
                ? 'A budget’s day ends at midnight UTC.'
                : 'No budget limits this workspace’s spend.'}{' '}
              <TextLink to="/settings/budgets" underline="always">
                {budgets.length > 0 ? 'Change budgets' : 'Set a budget'}
              </TextLink>
            </Text>
          </>
        )}
      </WhenLoaded>
    </Section>
  );
}
