// @ts-check
// What lanes-guest asks of one frame of a page; see lanes-page.c. It runs in an isolated world, so
// the page can neither see it nor change the built-ins that it uses. Places are in CSS pixels of
// the frame's viewport.

/**
 * Roles and names are those of Chromium's accessibility tree, which these two properties expose.
 * @typedef {HTMLElement & {computedRole?: string, computedName?: string}} Accessible
 * @typedef {{depth: number, id: number, role: string, name: string, detail: string,
 *            box: number[], control: boolean}} Item
 * @typedef {{method: string, url: string, body?: string}} Submission
 * @typedef {{frame: number} | {role: string, label: string, box: number[], form?: Submission}} Target
 */
(() => {
  const MAX_ITEMS = 20000;
  const MAX_TEXT = 4000;
  const words = (/** @type {string} */ list) => new Set(list.split(' '));
  const CONTROLS = words(
    'button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio ' +
      'searchbox slider spinbutton switch tab textbox treeitem',
  );
  const GROUPS = words(
    'alert alertdialog article banner complementary contentinfo dialog form grid group heading ' +
      'image main menu menubar navigation radiogroup region row search table tablist toolbar tree',
  );
  const FIELDS = 'input, textarea, select';
  const PRESSABLE = 'a[href], button, summary, [onclick], [contenteditable=""], [contenteditable=true]';

  // Chromium takes time in proportion to the page for each role or name that it is asked. So the
  // roles that a tag settles are looked up here, and it is asked for the rest while time lasts.
  /** @type {Record<string, string>} */
  const TAG_ROLES = {
    article: 'article', aside: 'complementary', button: 'button', details: 'group', dialog: 'dialog',
    fieldset: 'group', form: 'form', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading',
    h5: 'heading', h6: 'heading', img: 'image', main: 'main', nav: 'navigation', search: 'search',
    table: 'table', textarea: 'textbox', tr: 'row',
  };
  const ASKING_MS = 3000;
  let timeAsked = 0;

  /** @type {WeakMap<Node, number>} */
  const ids = new WeakMap();
  /** @type {Map<number, WeakRef<Node>>} */
  const nodes = new Map();
  let lastId = 0;

  /** @param {Node} node */
  function idOf(node) {
    if (!ids.has(node)) {
      ids.set(node, ++lastId);
      nodes.set(lastId, new WeakRef(node));
    }
    return Number(ids.get(node));
  }

  /** @param {number} id */
  function find(id) {
    const node = nodes.get(id)?.deref();
    return node?.isConnected ? node : null;
  }

  /** @param {string | null | undefined} text */
  const tidy = (text) => (text ?? '').replace(/\s+/g, ' ').trim().slice(0, MAX_TEXT);
  /** @param {DOMRect} rect */
  const boxOf = (rect) => [rect.x, rect.y, rect.width, rect.height];
  /** @param {Node} node */
  const isFrame = (node) => node instanceof HTMLIFrameElement || node instanceof HTMLFrameElement;
  const nextFrame = () =>
    new Promise((done) => {
      requestAnimationFrame(done);
      setTimeout(done, 200);
    });

  /** @param {Node} node */
  function rectOf(node) {
    if (node instanceof Element) return Element.prototype.getBoundingClientRect.call(node);
    const range = new Range();
    range.selectNodeContents(node);
    return range.getBoundingClientRect();
  }

  /** @param {Element} element @returns {Element | null} */
  function parentOf(element) {
    const parent = element.assignedSlot ?? element.parentNode;
    return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
  }

  /** @param {Element} element @returns {Iterable<Node>} */
  function childrenOf(element) {
    if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0)
      return element.assignedNodes();
    if (element instanceof HTMLDetailsElement && !element.open)
      return element.querySelectorAll(':scope > summary');
    return (element.shadowRoot ?? element).childNodes;
  }

  /** @param {Accessible} element @param {'computedRole' | 'computedName'} property */
  function askTree(element, property) {
    const start = performance.now();
    const answer = timeAsked < ASKING_MS ? element[property] : undefined;
    timeAsked += performance.now() - start;
    return answer;
  }

  /** @param {Accessible} element */
  function roleOf(element) {
    if (element.matches('[role], input, select, header, footer, section[aria-label]'))
      return askTree(element, 'computedRole') ?? element.getAttribute('role') ?? '';
    return element.matches('a[href]') ? 'link' : (TAG_ROLES[element.localName] ?? '');
  }

  /** @param {Accessible} element */
  const treeNameOf = (element) =>
    tidy(askTree(element, 'computedName') ?? ['aria-label', 'placeholder', 'title', 'name'].map((name) => element.getAttribute(name)).find(Boolean));

  /** The role of a control, also of one that only looks like one, or ''. @param {Accessible} element */
  function controlRole(element, role = roleOf(element)) {
    if (CONTROLS.has(role)) return role;
    if (element.matches(FIELDS) || (element.isContentEditable && element.matches(PRESSABLE)))
      return element.matches('[type=file], [type=submit], [type=color]') ? 'button' : element.matches('[type=checkbox]') ? 'checkbox' : 'textbox';
    const parent = parentOf(element);
    const points = (/** @type {Element} */ one) => getComputedStyle(one).cursor === 'pointer';
    if (element instanceof HTMLLabelElement || element === document.body) return '';
    return element.matches(PRESSABLE) || (parent && points(element) && !points(parent)) ? 'button' : '';
  }

  /** @param {Accessible} element */
  const nameOf = (element) =>
    treeNameOf(element) ||
    (element.matches(FIELDS) || element.isContentEditable ? '' : tidy(element.innerText));

  /** @param {Accessible} element */
  function detailOf(element) {
    const parts = ['checked', 'disabled', 'required']
      .filter((state) => element.matches(`:${state}, [aria-${state}=true]`))
      .concat(['selected', 'expanded', 'pressed'].filter((state) => element.getAttribute(`aria-${state}`) === 'true'));
    if (element.matches(':focus')) parts.push('focused');

    let value = element.isContentEditable ? element.innerText : '';
    if (element instanceof HTMLSelectElement) {
      value = [...element.selectedOptions].map((option) => option.label).join(', ');
      parts.push(`options=${JSON.stringify([...element.options].slice(0, 30).map((option) => option.label))}`);
    } else if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
      // A password stays one when the page's eye button has revealed it.
      const secret =
        /password/.test(element.type + element.autocomplete + element.name.toLowerCase()) ||
        getComputedStyle(element).getPropertyValue('-webkit-text-security') !== 'none';
      if (secret) parts.push(element.value ? 'password, filled in' : 'password');
      else if (!/checkbox|radio|submit|button|reset|image/.test(element.type)) value = element.value;
    }
    if (value) parts.unshift(`value=${JSON.stringify(value.slice(0, MAX_TEXT))}`);
    return parts.join(' ');
  }

  /** Whether nothing in the element can be seen. @param {Element} element @param {CSSStyleDeclaration} style */
  function hidesAll(element, style) {
    if (style.display === 'none' || style.contentVisibility === 'hidden') return true;
    // A see-through field usually lies over its own picture, and takes the clicks for it.
    if (Number(style.opacity) < 0.05) return !element.matches(FIELDS);
    const rect = rectOf(element);
    const clips = style.overflow !== 'visible' && style.display !== 'contents' && style.display !== 'inline';
    if (clips && element !== document.body && (rect.width < 2 || rect.height < 2)) return true;
    return /^rect\([01]px(, [01]px){3}\)$/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath);
  }

  /** @param {Element} element */
  function backgroundOf(element) {
    for (let /** @type {Element | null} */ one = element; one; one = parentOf(one)) {
      const style = getComputedStyle(one);
      if (style.backgroundImage !== 'none') return 'a picture';
      if (style.backgroundColor !== 'rgba(0, 0, 0, 0)') return style.backgroundColor;
      if (style.position === 'absolute' || style.position === 'fixed') return 'whatever is behind';
    }
    return getComputedStyle(document.documentElement).colorScheme.includes('dark') ? 'dark' : 'rgb(255, 255, 255)';
  }

  /** @param {DOMRect} rect @param {CSSStyleDeclaration} style */
  const isPlaced = (rect, style) =>
    style.visibility === 'visible' && rect.width >= 1 && rect.height >= 1 && rect.right + scrollX > -2000;

  /** @param {DOMRect} rect @param {Element} parent @param {CSSStyleDeclaration} style */
  function isLegible(rect, parent, style) {
    const thrownAside = /absolute|fixed/.test(style.position) && (rect.right + scrollX < 0 || rect.bottom + scrollY < 0);
    const ink = style.getPropertyValue('-webkit-text-fill-color');
    const invisible = /^rgba\(.*, 0\)$/.test(ink) ? style.backgroundClip !== 'text' : ink === backgroundOf(parent);
    return isPlaced(rect, style) && !thrownAside && !invisible && parseFloat(style.fontSize) >= 4;
  }

  /** Lists what can be seen, in reading order. @param {number} firstId the least id for a new item */
  function read(firstId) {
    /** @type {Item[]} */
    const items = [];
    /** @type {Item | null} */
    let sentence = null;

    /** @param {Node} node @param {number} depth @param {string} role @param {string} name @param {boolean} control */
    function add(node, depth, role, name, control) {
      const detail = control ? detailOf(/** @type {Accessible} */ (node)) : '';
      items.push({ depth, id: idOf(node), role, name, detail, box: boxOf(rectOf(node)), control });
      sentence = null;
      return items[items.length - 1];
    }

    /** @param {Text} node @param {Element} parent @param {CSSStyleDeclaration} style @param {number} depth */
    function visitText(node, parent, style, depth) {
      const text = node.data.replace(/\s+/g, ' ');
      if (text !== ' ' && !isLegible(rectOf(node), parent, style)) return;
      if (sentence && sentence.name.length < MAX_TEXT) sentence.name += text;
      else if (text.trim()) sentence = add(node, depth, 'text', text, false);
    }

    /** @param {Accessible} element @param {number} depth */
    function visit(element, depth) {
      const style = getComputedStyle(element);
      if (items.length >= MAX_ITEMS || hidesAll(element, style)) return;

      const placed = isPlaced(rectOf(element), style);
      const ownRole = placed ? roleOf(element) : '';
      const control = placed ? controlRole(element, ownRole) : '';
      const role = isFrame(element) ? 'frame' : control || ownRole;
      const listed = placed && (control || role === 'frame' || GROUPS.has(role));
      const breaks = !style.display.startsWith('inline') && style.display !== 'contents';
      const start = items.length;
      const named = listed && element.matches(`${FIELDS}, [aria-label], [aria-labelledby], [title]:not(a), [contenteditable]`);
      const name = named ? treeNameOf(element) : tidy(element.getAttribute('alt') ?? element.getAttribute('title'));
      const item = listed ? add(element, depth, role, name, control !== '') : null;

      if (breaks) sentence = null;
      if (element instanceof HTMLBRElement && sentence) sentence.name += ' ';
      if (element.matches(`${FIELDS}, iframe, frame`) || (control && element.isContentEditable)) return;

      for (const child of childrenOf(element))
        if (child instanceof Text) visitText(child, element, style, depth + Number(!!item));
        else if (child instanceof Element) visit(/** @type {Accessible} */ (child), depth + Number(!!item));
      if (breaks || item) sentence = null;
      if (item) fold(item, start);
    }

    /** Makes an item's own words its name, and drops an empty group. @param {Item} item @param {number} start */
    function fold(item, start) {
      const inner = items.slice(start + 1);
      const isNamedByText = item.control || item.role === 'heading';
      if (isNamedByText && inner.every((one) => one.role === 'text' || one.role === 'image')) {
        const seen = tidy(inner.map((one) => one.name).join(' '));
        if (/\p{L}/u.test(seen) || !item.name) item.name = seen;
        items.length = start + 1;
      } else if (item.role === 'heading') item.name = inner.map((one) => one.name).join(' ');
      else if (item.control) item.name = '';
      else if (inner.length === 0 && item.role !== 'frame' && !item.name) items.length = start;
    }

    lastId = Math.max(lastId, firstId);
    visit(document.body ?? document.documentElement, 0);
    for (const item of items) item.name = tidy(item.name);
    return { items, lastId };
  }

  /** A field called "action" hides the form's own property. @param {HTMLFormElement} form @param {string} name */
  const formProperty = (form, name) => Reflect.get(HTMLFormElement.prototype, name, form);

  /** @param {Element} element @returns {element is HTMLButtonElement | HTMLInputElement} */
  const submits = (element) =>
    (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) && element.type === 'submit';

  /** What a plain form will send. @param {Element} button @returns {Submission | undefined} */
  function foresee(button) {
    if (!submits(button) || !button.form || document.characterSet !== 'UTF-8') return undefined;
    const form = button.form;
    const method = button.formMethod || formProperty(form, 'method');
    const url = new URL(button.hasAttribute('formaction') ? button.formAction : formProperty(form, 'action'));
    const lines = (/** @type {string} */ text) => text.replace(/\r\n?|\n/g, '\r\n');
    const fields = [...new FormData(form, button)].map(([name, value]) => [lines(name), lines(value instanceof File ? value.name : value)]);
    const body = String(new URLSearchParams(fields));

    url.hash = '';
    if (method === 'get') return { method: 'GET', url: `${url.origin}${url.pathname}?${body}` };
    const plain = (button.formEnctype || formProperty(form, 'enctype')) === 'application/x-www-form-urlencoded';
    return method === 'post' && plain ? { method: 'POST', url: url.href, body } : undefined;
  }

  /** The control that takes a click on the element. @param {Element | null} element @returns {Target | null} */
  function describe(element) {
    if (element && isFrame(element)) return { frame: idOf(element) };
    for (; element; element = parentOf(element)) {
      const control = /** @type {Accessible} */ ((element instanceof HTMLLabelElement && element.control) || element);
      const role = controlRole(control);
      if (!role) continue;

      // A page can show one thing and tell the accessibility tree another.
      const name = nameOf(control);
      const seen = tidy(submits(control) && control instanceof HTMLInputElement ? control.value : control.matches(FIELDS) ? '' : control.innerText);
      const label = name.includes(seen) ? name : `${seen} (${name})`;
      return { role, label, box: boxOf(rectOf(element)), form: foresee(control) };
    }
    return null;
  }

  /** @param {(root: DocumentOrShadowRoot) => Element | null} pick */
  function innermost(pick) {
    let element = pick(document);
    for (let inner; element?.shadowRoot && (inner = pick(element.shadowRoot)) && inner !== element; ) element = inner;
    return element;
  }

  /** @param {number} x @param {number} y */
  const elementAt = (x, y) => innermost((root) => root.elementFromPoint(x, y));

  /** @param {'enter' | 'space'} key */
  async function targetOfKey(key) {
    await nextFrame();
    const element = innermost((root) => root.activeElement);
    if (!element || !document.hasFocus()) return null;
    if (isFrame(element)) return describe(element);

    // Enter in a field presses the form's first submit button.
    const isField = element instanceof HTMLInputElement && !/submit|button|reset|image|file/.test(element.type);
    if (isField) return key === 'enter' && element.form ? describe([...formProperty(element.form, 'elements')].find(submits) ?? null) : null;
    const role = controlRole(/** @type {Accessible} */ (element));
    return role && role !== 'textbox' && (key === 'enter' || role !== 'link') ? describe(element) : null;
  }

  /** A point at which a click reaches the node, or null. @param {Element} element */
  function findPoint(element) {
    for (const rect of element.getClientRects())
      for (const [across, down] of [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.1], [0.5, 0.9]]) {
        const point = [rect.x + across * rect.width, rect.y + down * rect.height];
        for (let hit = elementAt(point[0], point[1]); hit; hit = parentOf(hit))
          if (hit === element || (hit instanceof HTMLLabelElement && hit.control === element)) return point;
      }
    return null;
  }

  /** Scrolls to the node if need be. @param {number} id */
  async function reveal(id) {
    const node = find(id);
    const element = node instanceof Element ? node : node?.parentElement;
    if (!element) return null;
    if (window !== top || !findPoint(element)) {
      element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
      await nextFrame();
      await nextFrame();
    }
    return { point: findPoint(element) };
  }

  /** Where the viewport of a frame element begins. @param {number} id */
  function frameOrigin(id) {
    const element = find(id);
    if (!(element instanceof Element)) return null;
    const rect = rectOf(element);
    const style = getComputedStyle(element);
    return { x: rect.x + element.clientLeft + parseFloat(style.paddingLeft), y: rect.y + element.clientTop + parseFloat(style.paddingTop) };
  }

  const targetAt = (/** @type {number} */ x, /** @type {number} */ y) => describe(elementAt(x, y));

  /**
   * The first call of each request.
   * @param {{x: number, y: number, width: number, height: number} | null} [window] around the page, in pixels of the screen
   * @param {{x: number, y: number}} [point] of the screen, whose target is wanted
   */
  function begin(window, point) {
    timeAsked = 0;
    const scale = devicePixelRatio;
    // The toolbar is above the page, and the border is as wide below it as at its sides.
    const border = window ? Math.max(window.width - Math.round(scale * innerWidth), 0) >> 1 : 0;
    const [x, y] = window ? [window.x + border, window.y + window.height - border - Math.round(scale * innerHeight)] : [0, 0];
    const target = point && (targetAt((point.x - x) / scale, (point.y - y) / scale) ?? {});
    return { x, y, width: innerWidth, height: innerHeight, scale, url: location.href, title: document.title, target };
  }

  return {
    find,
    frameOrigin,
    read,
    reveal,
    targetOfKey,
    targetAt,
    begin,
  };
})();
