import { Navigate, useParams } from '@tanstack/react-router';
import type { ReactNode } from 'react';

export function PlaygroundPage(): ReactNode {
  return <Navigate to="/runs" search={{ of: useParams({ strict: false }).name }} replace />;
}
