// Turns what Lanes offers to programs into facts: lines that a later release must still make true.

const typeOf = (value) => (Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value);

/** The members of a JSON value and their types, but not what is below one of `opaque`. */
export function fieldFacts(prefix, value, opaque = []) {
  if (Array.isArray(value)) return value.flatMap((item) => fieldFacts(`${prefix}[]`, item, opaque));
  if (typeOf(value) !== 'object') return [];
  return Object.entries(value).flatMap(([name, member]) => [
    `${prefix}.${name}: ${typeOf(member)}`,
    ...(opaque.includes(name) ? [] : fieldFacts(`${prefix}.${name}`, member, opaque)),
  ]);
}

/** A command's arguments and flags, from its help. */
export function commandFacts(command, help) {
  const flags = [...help.matchAll(/^ +(?:(-\w), )?(--[\w-]+)(=)?/gm)].flatMap(([, short, long, value]) =>
    [short, long].filter(Boolean).map((flag) => `command ${command} ${flag}${value ? ' VALUE' : ''}`),
  );
  return [`command ${command}`, ...flags];
}

const BOUNDS = { minimum: '>=', maximum: '<=', minItems: 'items >=', maxItems: 'items <=', minLength: 'length >=', maxLength: 'length <=' };

/** What a tool's schema accepts. A bound that is absent is a fact too, since adding one is a break. */
export function schemaFacts(prefix, schema) {
  const bounded = { integer: /imum/, number: /imum/, array: /Items/, string: /Length/ }[schema.type] ?? /^$/;
  const absent = (key) => (key.startsWith('max') ? Infinity : key === 'minimum' ? -Infinity : 0);
  return [
    `${prefix}: ${schema.type}`,
    ...(schema.type === 'object' ? [`${prefix} requires {${[...(schema.required ?? [])].sort()}}`] : []),
    ...('default' in schema ? [`${prefix} defaults to ${JSON.stringify(schema.default)}`] : []),
    ...(schema.enum ?? []).map((value) => `${prefix} takes ${JSON.stringify(value)}`),
    ...Object.keys(BOUNDS).filter((key) => bounded.test(key)).map((key) => `${prefix} ${BOUNDS[key]} ${schema[key] ?? absent(key)}`),
    ...(schema.items ? schemaFacts(`${prefix}[]`, schema.items) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => schemaFacts(`${prefix}.${name}`, inner)),
  ];
}

/** Each member of each interface in D-Bus introspection XML, with its signature. */
export function busFacts(xml) {
  const attribute = (tag, name) => new RegExp(` ${name}="([^"]*)"`).exec(tag)?.[1];
  const facts = [];
  for (const [, name, body] of xml.replace(/<!--.*?-->/gs, '').matchAll(/<interface name="([^"]+)">(.*?)<\/interface>/gs)) {
    for (const [, kind, head, inner = ''] of body.matchAll(/<(method|signal|property)( [^>]*?)(?:\/>|>(.*?)<\/\1>)/gs)) {
      const args = inner.match(/<arg [^>]*>/g) ?? [];
      const types = (out) => args.filter((arg) => (attribute(arg, 'direction') === 'out') === out).map((arg) => attribute(arg, 'type'));
      const signature = kind === 'property' ? attribute(head, 'type') : `(${types(false).join(' ')})${kind === 'method' ? ` -> (${types(true).join(' ')})` : ''}`;
      facts.push(`dbus ${kind} ${name}.${attribute(head, 'name')} ${signature}`);
    }
  }
  return facts;
}

/** Whether `fact` makes `promise` true: it is the same, or accepts more. */
export function keeps(fact, promise) {
  const [now, then] = [fact, promise].map((line) => /^(.* (<=|>=|requires)) \{?([^ }]*)\}?$/.exec(line));
  if (!now || !then || now[1] !== then[1]) return fact === promise;
  if (now[2] === 'requires') return now[3].split(',').filter(Boolean).every((name) => then[3].split(',').includes(name));
  return now[2] === '<=' ? Number(now[3]) >= Number(then[3]) : Number(now[3]) <= Number(then[3]);
}
