import { LIMITS } from '@forge/domain';
import { PasswordInput, type PasswordInputProps } from '@mantine/core';
import type { ReactNode } from 'react';

export function checkNewPassword(password: string): string | null {
  return password.length < LIMITS.minPasswordLength
    ? `Use at least ${LIMITS.minPasswordLength} characters.`
    : null;
}

export function PasswordField({ isNew, ...props }: PasswordInputProps & { isNew?: boolean }): ReactNode {
  return (
    <PasswordInput
      label="Password"
      description={isNew && `At least ${LIMITS.minPasswordLength} characters`}
      autoComplete={isNew ? 'new-password' : 'current-password'}
      visibilityToggleButtonProps={{ 'aria-label': 'Show what is typed', tabIndex: 0 }}
      {...props}
    />
  );
}
