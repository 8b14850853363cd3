import type { ReactNode } from 'react';
export const HistoryPage = (): ReactNode => null;
