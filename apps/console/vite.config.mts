import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    // The content security policy takes no fonts from `data:` addresses.
    assetsInlineLimit: 0,
    // tests/console holds the first page to its budget, gzipped.
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: { index: 'index.html', embed: 'embed.html' },
      // React Flow's runtime has a "use no memo" for a compiler that this build does not run.
      onLog: (level, log, report) => void (log.code === 'MODULE_LEVEL_DIRECTIVE' || report(level, log)),
      // The domain is pure, so a page that uses one rule of it need not load its parsers.
      treeshake: { moduleSideEffects: [{ test: /\/libs\/domain\//, sideEffects: false }] },
    },
  },
  server: {
    proxy: {
      '^/(graphql|auth/|exports|files)': {
        target: process.env.FORGE_URL ?? 'http://127.0.0.1:4700',
        ws: true,
      },
    },
  },
});
