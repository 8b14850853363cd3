import { useSearch } from '@tanstack/react-router';
import { useState } from 'react';
import { useSetFilters } from '../../ui/filters';

interface Adding {
  /** What the new one is to be called, which may be empty. Undefined while the form is shut. */
  name: string | undefined;
  open: () => void;
  close: () => void;
}

/** A page's form for something new. A link opens it with `?add=NAME`, as an import does for what it lacks. */
export function useAdding(): Adding {
  const { add } = useSearch({ strict: false });
  const [opened, setOpened] = useState(false);
  const setFilters = useSetFilters();
  return {
    name: opened ? '' : add,
    open: () => setOpened(true),
    close: () => (opened ? setOpened(false) : setFilters({ add: undefined }, true)),
  };
}
