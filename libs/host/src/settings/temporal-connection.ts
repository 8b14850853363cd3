import type { Settings } from './settings';

type Server = Pick<Settings['temporal'], 'address' | 'tls' | 'apiKey' | 'proxy'>;

interface ConnectProxy {
  type: 'http-connect';
  targetHost: string;
  basicAuth?: { username: string; password: string };
}

interface TemporalConnectionOptions extends Omit<Server, 'proxy'> {
  /** For the client's gRPC. */
  channelArgs: { 'grpc.enable_http_proxy': number };
  /** For the worker's. */
  proxy?: ConnectProxy;
}

/** Fits both `Connection.connect` and `NativeConnection.connect`. */
export function temporalConnectionOptions({ temporal }: { temporal: Server }): TemporalConnectionOptions {
  const { address, tls, apiKey, proxy } = temporal;
  if (!proxy) return { address, tls, apiKey, channelArgs: { 'grpc.enable_http_proxy': 0 } };
  // The client's gRPC takes a proxy from the environment alone.
  process.env.grpc_proxy = proxy.href;
  return { address, tls, apiKey, channelArgs: { 'grpc.enable_http_proxy': 1 }, proxy: connectProxy(proxy) };
}

function connectProxy({ protocol, hostname, port, username, password }: URL): ConnectProxy {
  const basicAuth = { username: decodeURIComponent(username), password: decodeURIComponent(password) };
  return {
    type: 'http-connect',
    targetHost: `${protocol}//${hostname}:${port || 80}`,
    basicAuth: username ? basicAuth : undefined,
  };
}
