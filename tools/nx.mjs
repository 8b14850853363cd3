// Nx, with nothing in the background, nothing asked and nothing sent anywhere.
Object.assign(process.env, {
  NX_DAEMON: 'false',
  NX_NO_CLOUD: 'true',
  NX_INTERACTIVE: 'false',
  NX_TUI: 'false',
  NX_ISOLATE_PLUGINS: 'false',
  // `.env` holds the settings of a running Forge, not those of its build.
  NX_LOAD_DOT_ENV_FILES: 'false',
});

await import('nx/bin/nx.js');
