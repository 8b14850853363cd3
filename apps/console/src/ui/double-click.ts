const CONTROLS = 'button, a, label, input, summary, [role=option]';
/** A second press on one of these is meant, and does no harm. Mark any other with `data-repeatable`. */
const REPEATABLE =
  'label, input, summary, [aria-expanded], [aria-pressed], [data-repeatable], [data-repeatable] *';

/**
 * The second half of a double click lands on whatever the first put under the pointer: the next row's Accept, a
 * dialog's button, Stop in place of Send. Nobody has read that, so it takes no such click.
 */
export function ignoreDoubleClicks(): void {
  let pressed: Element | null = null;
  function onClick(event: MouseEvent): void {
    const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
    // A label passes its click on to its input.
    const isSame =
      control === pressed || (pressed instanceof HTMLLabelElement && control === pressed.control);
    if (event.detail <= 1) pressed = isSame ? pressed : control;
    else if (control && !(isSame && control.matches(REPEATABLE))) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  addEventListener('click', onClick, { capture: true });
}
