/** Those of Postgres's text search configurations that every supported version has. `simple` takes words as written. */
export const LANGUAGES = [
  'simple',
  'arabic',
  'danish',
  'dutch',
  'english',
  'finnish',
  'french',
  'german',
  'greek',
  'hindi',
  'hungarian',
  'indonesian',
  'italian',
  'norwegian',
  'portuguese',
  'romanian',
  'russian',
  'spanish',
  'swedish',
  'turkish',
] as const;
export type Language = (typeof LANGUAGES)[number];
export const DEFAULT_LANGUAGE: Language = 'english';

export const OPEN_DOCUMENT_STATUSES = ['queued', 'reading', 'embedding'] as const;
export const DOCUMENT_STATUSES = [...OPEN_DOCUMENT_STATUSES, 'ready', 'failed'] as const;
export type DocumentStatus = (typeof DOCUMENT_STATUSES)[number];

export const DOCUMENT_FORMATS = {
  md: 'markdown',
  markdown: 'markdown',
  mdx: 'markdown',
  txt: 'text',
  text: 'text',
  html: 'html',
  htm: 'html',
  pdf: 'pdf',
  docx: 'docx',
  xlsx: 'xlsx',
  xlsm: 'xlsx',
  pptx: 'pptx',
  csv: 'csv',
  tsv: 'csv',
} as const;
export type DocumentFormat = (typeof DOCUMENT_FORMATS)[keyof typeof DOCUMENT_FORMATS];
export const FORMATS_IN_WORDS = 'Markdown, text, HTML, PDF, DOCX, XLSX, PPTX or CSV';

export function formatOfDocument(fileName: string): DocumentFormat | undefined {
  const extension = /\.(\w+)$/.exec(fileName)?.[1]?.toLowerCase();
  return Object.entries(DOCUMENT_FORMATS).find(([known]) => known === extension)?.[1];
}

/** `pending` waits for a person. The ones before it are still a generation's, and `dropped` never left it. */
export type GoldenStatus =
  'planned' | 'written' | 'dropped' | 'pending' | 'accepted' | 'rejected' | 'outdated';

/** `capped` stopped at its spend cap, and `exhausted` ran out of passages. Both have fewer items than were wanted. */
export const GOLDEN_GENERATION_STATUSES = [
  'running',
  'finished',
  'capped',
  'exhausted',
  'failed',
  'cancelled',
] as const;
export type GoldenGenerationStatus = (typeof GOLDEN_GENERATION_STATUSES)[number];

export const KNOWLEDGE_TOOL = 'knowledge/search';
export const SKILL_TOOL = 'skills/load';
