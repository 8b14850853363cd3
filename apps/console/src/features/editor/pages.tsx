import type { ReactNode } from 'react';
export const EditPage = (): ReactNode => null;
export const NewAgentPage = (): ReactNode => null;
export const NewWorkflowPage = (): ReactNode => null;
