/** The API puts it in each page. The content security policy refuses a style element without it. */
export const STYLE_NONCE: string = document.querySelector<HTMLElement>('meta[name=style-nonce]')?.nonce ?? '';
