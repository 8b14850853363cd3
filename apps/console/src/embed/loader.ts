import type { Look } from '@forge/domain';
import { storedToken } from './token';

// What the snippet loads into someone else's page: a button, and once that is pressed, the frame.

declare const FORGE_EMBED: Pick<Look, 'title' | 'color' | 'ink' | 'position'> & { url: string };

const { url, title, color, ink, position } = FORGE_EMBED;

/** An important rule for `:host` outweighs any of the page's. */
const STYLE = `
  :host { all: initial !important; }
  button, iframe { position: fixed; ${position}: 20px; z-index: 2147483001; border: 0; box-shadow: 0 6px 28px #0004; }
  button { bottom: 20px; display: grid; place-items: center; width: 56px; height: 56px; border-radius: 50%; background: ${color}; color: ${ink}; cursor: pointer; }
  button:focus-visible { outline: 3px solid ${color}; outline-offset: 3px; }
  svg { width: 26px; height: 26px; fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
  iframe:not(.ready) { z-index: 2147483000; }
  iframe { bottom: 88px; width: 390px; height: min(620px, 100vh - 108px); border-radius: 14px; background: Canvas; }
  @media (max-width: 480px), (max-height: 480px) { iframe { inset: 0; width: 100%; height: 100%; border-radius: 0; } }
  @media print { button, iframe { display: none; } }`;
const ICONS = { closed: 'M4 5h16v11H10l-5 4v-4H4z', open: 'M6 9l6 6 6-6' };
const SVG = 'http://www.w3.org/2000/svg';

function mount(): void {
  const host = document.createElement('forge-chat');
  const root = host.attachShadow({ mode: 'open' });
  // Unlike a style element, this is allowed under a page's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  const button = root.appendChild(document.createElement('button'));
  const svg = button.appendChild(document.createElementNS(SVG, 'svg'));
  const icon = svg.appendChild(document.createElementNS(SVG, 'path'));
  const frame = Object.assign(document.createElement('iframe'), {
    title,
    referrerPolicy: 'origin',
  });
  svg.setAttribute('viewBox', '0 0 24 24');
  button.setAttribute('aria-label', title);

  const show = (open: boolean): void => {
    frame.hidden = !open;
    button.setAttribute('aria-expanded', String(open));
    icon.setAttribute('d', open ? ICONS.open : ICONS.closed);
    if (open && !frame.isConnected)
      root.append(Object.assign(frame, { src: `${url}#${storedToken() ?? ''}` }));
    if (open) frame.focus();
  };
  button.addEventListener('click', () => show(frame.hidden === true));
  addEventListener('message', ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    // Until it has a Close of its own, the button stays on top: on a phone, the frame covers the page.
    if (data === 'ready') frame.className = 'ready';
    // Focus that was given to it while it loaded does not reach its document.
    if (data === 'ready' && root.activeElement === frame) frame.contentWindow?.focus();
    if (data !== 'close') return;
    show(false);
    button.focus();
  });
  show(false);
  document.body.append(host);
}

if (document.readyState === 'loading') addEventListener('DOMContentLoaded', mount);
else mount();
