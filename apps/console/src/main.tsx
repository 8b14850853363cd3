import '@fontsource-variable/inter';
import '@mantine/core/styles.css';
import '@mantine/notifications/styles.css';
import './app/global.css';
import { ApolloProvider } from '@apollo/client/react';
import { MantineProvider } from '@mantine/core';
import { Notifications } from '@mantine/notifications';
import { RouterProvider } from '@tanstack/react-router';
import { setNonce } from 'get-nonce';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { client } from './api/client';
import { router } from './app/router';
import { cssVariables, theme } from './app/theme';
import { ignoreDoubleClicks } from './ui/double-click';
import { STYLE_NONCE } from './ui/style-nonce';

// For the scroll lock of Mantine's dialogs.
setNonce(STYLE_NONCE);
ignoreDoubleClicks();

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <MantineProvider
      theme={theme}
      cssVariablesResolver={cssVariables}
      defaultColorScheme="auto"
      getStyleNonce={() => STYLE_NONCE}
    >
      <ApolloProvider client={client}>
        <RouterProvider router={router} />
        <Notifications position="bottom-right" />
      </ApolloProvider>
    </MantineProvider>
  </StrictMode>,
);
