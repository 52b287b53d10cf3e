// Text goes into the page only through `element`, so it is never read as markup.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(child => child != null && child !== false));
  return made;
}

export const box = (className, ...children) => element("div", { className }, ...children);

export const swatch = colour => element("span", { className: "swatch", style: `background: ${colour}` });

export const legend = (names, colours) => names.map(name => element("span", {}, swatch(colours[name]), name));

export function number(value, decimals = 0) {
  return value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

// Times come on the plant's clock, and are shown so whatever the browser's zone.
export const isTime = value => /^\d{4}-\d\d-\d\dT[\d:.]+[+-][\d:]+$/.test(value);
export const wallClock = time => time.slice(0, 19);

export function clock(time, zone) {
  const today = new Date().toLocaleDateString("sv", { timeZone: zone });
  return time.startsWith(today) ? time.slice(11, 19) : wallClock(time).replace("T", " ");
}
