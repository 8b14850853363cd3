import type { ReactNode } from 'react';
export const GenerationPage = (): ReactNode => null;
