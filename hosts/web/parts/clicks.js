// A double click presses one button, once. By its second click the page may have put another button under the pointer.

/** The usual limits of a double click. They are for pointers whose clicks the browser does not count. */
const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 4;

/** @type {MouseEvent | undefined} */
let previous;

/** @param {MouseEvent} click */
function isRepeat(click) {
  if (click.detail > 1) return true;
  if (!previous || previous.target === click.target) return false;
  const distance = Math.hypot(click.clientX - previous.clientX, click.clientY - previous.clientY);
  return distance <= DOUBLE_CLICK_PIXELS && click.timeStamp - previous.timeStamp < DOUBLE_CLICK_MS;
}

/** @param {MouseEvent} click */
function screenClick(click) {
  const isFromKeyboard = click.detail === 0;
  if (isFromKeyboard) return;
  if (click.target instanceof Element && click.target.closest("button:not([data-repeats])") && isRepeat(click)) {
    click.preventDefault();
    click.stopPropagation();
  }
  previous = click;
}

/** A button that is harmless to press quickly, such as Next, has the attribute `data-repeats`. */
export function ignoreRepeatedClicks() {
  addEventListener("click", screenClick, { capture: true });
}
