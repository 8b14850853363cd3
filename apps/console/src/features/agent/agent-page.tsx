import { Navigate, useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';

export function AgentPage(): ReactNode {
  return <Navigate to="/runs" search={{ of: useParams({ strict: false }).name }} replace />;
}
