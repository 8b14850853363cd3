import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { assetPath, type Settings } from '@forge/host';
import { type Request, type RequestHandler, type Response, static as serveStatic } from 'express';
import helmet from 'helmet';

/** Programs call these, and must get a 404 rather than a page. */
const NOT_THE_CONSOLE = /^\/(assets|exports|files|metrics|mcp|v1|hooks|slack|embed)(\/|$)/;

export function securityHeaders({ publicUrl }: Settings): RequestHandler {
  const secure = publicUrl.startsWith('https:');
  return helmet({
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'self'"],
        scriptSrc: ["'self'"],
        styleSrc: ["'self'"],
        imgSrc: ["'self'", 'data:'],
        objectSrc: ["'none'"],
        baseUri: ["'none'"],
        formAction: ["'self'"],
        frameAncestors: ["'none'"],
      },
    },
    xFrameOptions: { action: 'deny' },
    // Over plain http, browsers ignore these three and complain of them.
    strictTransportSecurity: secure && { includeSubDomains: false },
    crossOriginOpenerPolicy: secure,
    originAgentCluster: secure,
  });
}

export function consoleFiles(): RequestHandler {
  const root = assetPath('console');
  return serveStatic(root, {
    index: false,
    redirect: false,
    // The build puts a hash in each asset's name.
    setHeaders: (response, path) => {
      const hashed = path.startsWith(join(root, 'assets'));
      response.setHeader('Cache-Control', hashed ? 'public, max-age=31536000, immutable' : 'no-cache');
    },
  });
}

export function isConsoleRoute({ method, path }: Request): boolean {
  return (method === 'GET' || method === 'HEAD') && !NOT_THE_CONSOLE.test(path);
}

/** Its libraries write style elements, which the policy allows only with this page's nonce. */
export async function sendConsole(response: Response): Promise<void> {
  const page = await readFile(join(assetPath('console'), 'index.html'), 'utf8').catch(() => undefined);
  if (page === undefined)
    return void response.status(404).type('text').send('This build of Forge has no console.');
  const nonce = randomBytes(16).toString('base64');
  amendPolicy(response, "style-src 'self'", `style-src 'self' 'nonce-${nonce}'`);
  response.set('Cache-Control', 'no-cache').type('html').send(page.replace('STYLE_NONCE', nonce));
}

export function amendPolicy(response: Response, from: string, to: string): void {
  const policy = String(response.getHeader('Content-Security-Policy'));
  response.set(
    'Content-Security-Policy',
    policy.replace(from, () => to),
  );
}
