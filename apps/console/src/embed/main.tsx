import { createRoot } from 'react-dom/client';
import { Frame } from './frame';
import './frame.css';

createRoot(document.getElementById('root')!).render(<Frame />);
