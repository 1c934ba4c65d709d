// The words that the workloads, the fixture files and the mock model agree on.

/** A prompt that tells the mock what to do, such as `[[bench fanout agents=8 job=reader]]`. */
export function marker(kind, params = {}) {
  return `[[${['bench', kind, ...Object.entries(params).map(([key, value]) => `${key}=${value}`)].join(' ')}]]`;
}

/** The last marker in `text` as `{kind, ...params}`, or null. */
export function lastMarker(text) {
  const match = [...text.matchAll(/\[\[bench (\w+)((?: \w+=\w+)*)\]\]/g)].at(-1);
  if (!match) return null;
  const pairs = match[2].split(' ').slice(1).map((pair) => pair.split('='));
  return { kind: match[1], ...Object.fromEntries(pairs.map(([key, value]) => [key, isNaN(value) ? value : Number(value)])) };
}

export const FILE_COUNT = 100;

export const fileName = (index) => `src/file${index}.txt`;
export const fileToken = (index) => `FILE-${index}-CONTENT`;
export const resultToken = (id) => `RESULT-${id}-OK`;
export const RESULT_PATTERN = /RESULT-\d+-OK/g;
export const doneToken = (count) => `DONE-${count}-VERIFIED`;
export const deltaToken = (index) => `w${index} `;
export const DELTA_PATTERN = /w\d+ /g;
