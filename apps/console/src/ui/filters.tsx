import { TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { useLocation, useNavigate } from '@tanstack/react-router';
import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';

/** Changes filters in the URL, and goes back to the first page. */
export function useSetFilters(): (filters: Record<string, string | undefined>, replace?: boolean) => void {
  const navigate = useNavigate();
  return (filters, replace) =>
    void navigate({ to: '.', search: (search) => ({ ...search, ...filters, after: undefined }), replace });
}

/** Keeps what is typed as `q` in the URL. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const inUrl = useLocation({ select: ({ search }) => search.q ?? '' });
  const [text, setText] = useState(inUrl);
  const sent = useRef(inUrl);
  const setFilters = useSetFilters();
  const send = useDebouncedCallback((q: string) => {
    sent.current = q;
    setFilters({ q }, true);
  }, 200);
  useEffect(() => {
    // Back, or a link, changed it.
    if (inUrl !== sent.current) setText((sent.current = inUrl));
  }, [inUrl]);
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={<Search />}
      maxLength={200}
      w={{ base: '100%', xs: 280 }}
      value={text}
      onChange={({ target }) => {
        setText(target.value);
        send(target.value.trim());
      }}
    />
  );
}
