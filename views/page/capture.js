/* The capture, as page.c writes it: each table is an object of columns, and -1 stands for no time or no row. */
/* exported capture, rowsOf, largest, firstAbove, duration, nameOf, pathOf, isWithinPath, meanOver, shadersOf,
   instructionsOf, shaderLatency, gpuTime, workingFrames */

const capture = JSON.parse(document.getElementById('capture').textContent);

const rowsOf = (column, first = 0, count = column.length) => Array.from({length: count}, (_, i) => first + i);
const largest = values => values.reduce((a, b) => Math.max(a, b), 0);
const duration = (table, row) => table.begin[row] < 0 ? -1 : table.end[row] - table.begin[row];
const gpuTime = Math.max(capture.gpuEnd - capture.gpuBegin, 0);
const workingFrames = rowsOf(capture.frames.number).filter(row => duration(capture.frames, row) > 0);

/* The first place in ascending values that holds more than the limit. */
function firstAbove(values, limit) {
    let low = 0;
    for (let high = values.length; low < high;) {
        const middle = (low + high) >>> 1;
        if (values[middle] > limit)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

function nameOf(kind, row) {
    const table = capture[kind];
    if (row < 0)
        return '';
    if (kind === 'frames')
        return `Frame ${table.number[row]}`;
    if (kind === 'pipelines')
        return table.name[row] || table.hash[row];
    if (kind === 'shaders')
        return table.apiStage[row] || table.hardwareStage[row] || 'shader';
    if (kind === 'counters')
        return table[row].name;
    return typeof table.name[row] === 'number' ? capture.texts[table.name[row]] : table.name[row];
}

function pathOf(path) {
    const names = [];
    for (; path >= 0; path = capture.paths.parent[path])
        names.push(capture.paths.name[path]);
    return names.reverse().join(' / ');
}

function isWithinPath(label, outer) {
    let path = label < 0 ? -1 : capture.labels.path[label];
    while (path > outer)
        path = capture.paths.parent[path];
    return path === outer;
}

function shadersOf(pipeline) {
    return pipeline < 0 ? [] : rowsOf([], capture.pipelines.firstShader[pipeline], capture.pipelines.shaders[pipeline]);
}

function instructionsOf(shader) {
    return shader < 0 ? [] : rowsOf([], capture.shaders.firstInstruction[shader], capture.shaders.instructions[shader]);
}

const shaderLatency = rowsOf(capture.shaders.pipeline).map(
    shader => instructionsOf(shader).reduce((sum, row) => sum + capture.instructions.latency[row], 0));

/* A series has a `begin`, and `values` that each last until their entry in `ends`. NaN outside it. */
function meanOver(series, begin, end) {
    let sum = 0, covered = 0;
    for (let i = firstAbove(series.ends, begin); i < series.ends.length; i++) {
        const from = Math.max(i ? series.ends[i - 1] : series.begin, begin), to = Math.min(series.ends[i], end);
        if (from >= end)
            break;
        sum += series.values[i] * (to - from);
        covered += to - from;
    }
    return sum / covered;
}

function completeSeries() {
    const {begin, step, stages} = capture.occupancy;
    for (const stage of stages)
        Object.assign(stage, {begin, ends: stage.values.map((_, i) => begin + (i + 1) * step)});
    capture.counters.forEach((counter, i) => {
        counter.ends = counter.ends || capture.counters[i - 1].ends;
        counter.peak = largest(counter.values);
    });
}

/* A parent comes before its children. */
function completePaths() {
    const {paths, labels, events} = capture;
    for (const column of ['depth', 'children', 'count', 'events', 'waves'])
        paths[column] = paths.name.map(() => 0);
    paths.firstLabel = [];
    labels.path.forEach((path, label) => {
        if (!paths.count[path]++)
            paths.firstLabel[path] = label;
        paths.depth[path] = labels.depth[label];
    });
    events.label.forEach((label, event) => {
        if (label >= 0 && !events.isBarrier[event]) {
            paths.events[labels.path[label]]++;
            paths.waves[labels.path[label]] += events.waves[event];
        }
    });
    for (const path of rowsOf(paths.name).reverse().filter(row => paths.parent[row] >= 0)) {
        paths.children[paths.parent[path]]++;
        paths.events[paths.parent[path]] += paths.events[path];
        paths.waves[paths.parent[path]] += paths.waves[path];
    }
}

completeSeries();
completePaths();
