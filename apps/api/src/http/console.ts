import { join } from 'node:path';
import { assetPath, type Settings } from '@forge/host';
import { type Request, type RequestHandler, type Response, static as serveStatic } from 'express';
import helmet from 'helmet';

/** Programs call these, and must get a 404 rather than a page. */
const NOT_THE_CONSOLE = /^\/(assets|files|metrics|mcp|v1|hooks|embed)(\/|$)/;

export function securityHeaders({ publicUrl }: Settings): RequestHandler {
  const secure = publicUrl.startsWith('https:');
  return helmet({
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'self'"],
        scriptSrc: ["'self'"],
        styleSrc: ["'self'", "'unsafe-inline'"],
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

export function sendConsole(response: Response): void {
  const options = { root: assetPath('console'), headers: { 'Cache-Control': 'no-cache' } };
  response.sendFile('index.html', options, (error?: Error) => {
    if (error && !response.headersSent)
      response.status(404).type('text').send('This build of Forge has no console.');
  });
}
