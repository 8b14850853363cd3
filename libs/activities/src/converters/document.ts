import { readDocument } from './documents';
import { serve } from './protocol';

serve<'document'>(({ format, bytes }) => readDocument(format, Buffer.from(bytes)));
