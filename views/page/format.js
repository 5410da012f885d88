/* Numbers, colours and elements. Text from the capture only ever becomes text nodes. */
/* global capture */
/* exported byId, element, button, swatch, facts, formatCount, formatTime, formatMoment, formatShare, formatValue,
   formatBytes, colourOf, stageColour, instructionClass, theme */

const byId = id => document.getElementById(id);

function element(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
}

function button(text, action, properties = {}) {
    const onclick = event => {
        event.stopPropagation();
        action();
    };
    return element('button', {onclick, ...properties}, text);
}

function swatch(colour) {
    const node = element('span', {className: 'swatch'});
    node.style.background = colour;
    return node;
}

/* Pairs with an empty value are left out. */
function facts(pairs) {
    return element('dl', {className: 'facts'}, ...pairs.filter(([, value]) => value).flatMap(
        ([name, value]) => [element('dt', {}, ...[name].flat()), element('dd', {}, value)]));
}

const formatCount = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0}).format;
const threeDigits = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 3}).format;

function timeUnit(time) {
    if (capture.isInClocks)
        return [1, 'clk'];
    return time >= 1e9 ? [1e9, 's'] : time >= 1e6 ? [1e6, 'ms'] : time >= 1e3 ? [1e3, '\u00b5s'] : [1, 'ns'];
}

function formatTime(time) {
    const [size, unit] = timeUnit(time);
    if (time < 0)
        return '';
    return `${size === 1 ? formatCount(time) : (time / size).toPrecision(4)} ${unit}`;
}

/* A place on the timeline, in the unit that suits the whole capture, with the digits that tell steps apart. */
function formatMoment(time, step = capture.end / 1e4) {
    const [size, unit] = timeUnit(capture.end);
    const decimals = Math.max(Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9), 0);
    return time < 0 ? '' : `${(time / size).toFixed(decimals)} ${unit}`;
}

const formatShare = (part, whole) => part >= 0 && whole > 0 ? `${(100 * part / whole).toFixed(1)}%` : '';

function formatBytes(bytes) {
    const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
    return `${threeDigits(bytes / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

function formatValue(value, unit = '') {
    if (Number.isNaN(value))
        return '';
    if (unit === 'bytes')
        return formatBytes(value);
    return (value >= 1000 ? formatCount(value) : threeDigits(value)) + (unit === '%' || !unit ? unit : ` ${unit}`);
}

/* Light enough for dark text in either scheme, and without the red of barriers. */
const PALETTE = ['#7fb0f0', '#f2b566', '#7ecb98', '#c5a3ee', '#68c8d0', '#e8d06c', '#ee9fc4', '#aec96b', '#9ea8f2',
                 '#d4ab8a'];
const stageColour = stage => ['#d9b93c', '#4fb577', '#3cb3bd', '#5b96e8', '#ec9a3c'][stage];

const theme = {};
function readTheme() {
    const style = getComputedStyle(document.body);
    for (const name of ['page', 'panel', 'line', 'grid', 'text', 'muted', 'accent', 'barrier', 'neutral'])
        theme[name] = style.getPropertyValue(`--${name}`).trim();
    theme.font = `11px ${style.fontFamily}`;
}
readTheme();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', readTheme);

/* An event has the colour of its pipeline, and a label that of its path. */
function colourOf(kind, row) {
    if (kind === 'events')
        return capture.events.isBarrier[row] ? theme.barrier : colourOf('pipelines', capture.events.pipeline[row]);
    if (kind === 'labels')
        return colourOf('paths', capture.labels.path[row]);
    return row >= 0 && (kind === 'paths' || kind === 'pipelines') ? PALETTE[row % PALETTE.length] : theme.neutral;
}

const INSTRUCTION_CLASSES = [
    [/^s_(wait|barrier|sleep|endpgm)/, 'wait', 'Waits'],
    [/^s_(buffer_)?(load|store)/, 'memory', 'Scalar memory'],
    [/^s_/, 'salu', 'Scalar ALU, branches'],
    [/^v_/, 'valu', 'Vector ALU'],
    [/^l?ds_/, 'lds', 'LDS'],
    [/^(t?buffer|global|flat|scratch|image)_/, 'memory', 'Vector memory'],
    [/^exp/, 'memory', 'Exports'],
    [/^/, '', 'Other'],
];

function instructionClass(row) {
    const text = capture.texts[capture.instructions.text[row]];
    const [, className, title] = INSTRUCTION_CLASSES.find(([pattern]) => pattern.test(text));
    return {className, title};
}
