// Builds elements. A string always becomes text, so no name can become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties Or just the classes.
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  fill(made, ...children);
  return Object.assign(made, typeof properties === 'string' ? {className: properties} : properties);
}

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) {
    if (child) parent.append(child);
  }
}

/**
 * As `fill`, but keeps what is already as it should be, with its focus, selection and handlers.
 * So elements whose handlers differ must differ in an attribute too.
 * @param {Element} parent
 * @param {(Child | Child[])[]} children
 */
export function refresh(parent, ...children) {
  merge(parent, element('div', '', ...children));
}

/**
 * @param {Node} shown
 * @param {Node} wanted
 */
function merge(shown, wanted) {
  const olds = Array.from(shown.childNodes);
  const news = Array.from(wanted.childNodes);
  olds.slice(news.length).forEach((old) => old.remove());
  news.forEach((node, i) => {
    if (i >= olds.length) shown.appendChild(node);
    else if (olds[i].cloneNode().isEqualNode(node.cloneNode())) merge(olds[i], node);
    else olds[i].replaceWith(node);
  });
}

/**
 * @template {keyof HTMLElementTagNameMap} [Tag='div']
 * @param {string} id
 * @param {Tag} [tag]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function byId(id, tag) {
  const found = document.querySelector(`${tag ?? ''}#${id}`);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (found);
}

/**
 * @param {string} className
 * @param {Child | Child[]} content
 * @param {() => void} onclick
 * @param {string} [title]
 */
export function button(className, content, onclick, title = '') {
  return element('button', {className, onclick, title}, content);
}

/**
 * @param {string} value
 * @param {string} [label]
 */
export function option(value, label = value) {
  return element('option', {value}, label);
}

/**
 * Makes each button of `bar` show the element that its `data-tab` names, and hide the others'.
 * @param {HTMLElement} bar
 * @param {(tab: string) => void} onShow
 * @returns {(tab: string) => void} Shows a tab.
 */
export function tabs(bar, onShow) {
  const buttons = Array.from(bar.querySelectorAll('button'));
  /** @param {string} tab */
  const show = (tab) => {
    for (const each of buttons) {
      each.setAttribute('aria-pressed', String(each.dataset.tab === tab));
      byId(each.dataset.tab ?? '').hidden = each.dataset.tab !== tab;
    }
    onShow(tab);
  };
  for (const each of buttons) each.onclick = () => show(each.dataset.tab ?? '');
  return show;
}
