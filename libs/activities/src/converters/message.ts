import { parseMessage } from '@forge/clients';
import { serve } from './protocol';

serve<'message'>(({ source }) => parseMessage(Buffer.from(source)));
