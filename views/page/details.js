/* The facts about a row, for its tooltip and for the panel beside the table. */
/* global capture, duration, gpuTime, nameOf, pathOf, shadersOf, instructionsOf, shaderLatency, meanOver, byId, element,
   button, swatch, facts, stageColour, instructionClass, formatCount, formatTime, formatMoment, formatShare,
   formatValue, formatBytes, timeline, selection, listing, select, openShader, listEvents, instructionLink */
/* exported describe, showDetails */

function spanFacts(kind, row) {
    const spans = capture[kind];
    return [
        ['Duration', spans.begin[row] < 0 ? 'no GPU time' : formatTime(duration(spans, row))],
        ['Start', formatMoment(spans.begin[row])],
        ['Queue', spans.queue && nameOf('queues', spans.queue[row])],
        ['Frame', spans.frame && capture.frames.number.length > 1 && String(capture.frames.number[spans.frame[row]])],
    ];
}

function totalFacts({busy, events, waves}, row) {
    return [['Time', formatTime(busy[row])], ['Share', formatShare(busy[row], gpuTime)],
            ['Events', events[row] && formatCount(events[row])], ['Waves', waves[row] && formatCount(waves[row])]];
}

const FACTS_OF = {
    frames: row => spanFacts('frames', row),
    labels: row => [...spanFacts('labels', row), ['Within', pathOf(capture.paths.parent[capture.labels.path[row]])]],
    paths: row => [...totalFacts(capture.paths, row), ['Count', formatCount(capture.paths.count[row])],
                   ['Within', pathOf(capture.paths.parent[row])]],
    pipelines: row => [...totalFacts(capture.pipelines, row), ['Hash', capture.pipelines.hash[row]]],
    counters: row => [['Overall', formatValue(capture.counters[row].overall, capture.counters[row].unit)]],
    items(row) {
        const {cpu, isWork, id} = capture.items;
        return [...spanFacts('items', row), ['CPU call', formatMoment(cpu[row])], ['Id', isWork[row] && `${id[row]}`]];
    },
    events(row) {
        const {label, pipeline, waves, groupsX, groupsY, groupsZ} = capture.events;
        return [...spanFacts('events', row), ['Event', String(row)],
                ['Label', label[row] >= 0 && pathOf(capture.labels.path[label[row]])],
                ['Pipeline', nameOf('pipelines', pipeline[row])], ['Waves', waves[row] && formatCount(waves[row])],
                ['Groups', groupsX[row] && [groupsX[row], groupsY[row], groupsZ[row]].join(' \u00d7 ')]];
    },
    shaders(row) {
        const {shaders} = capture, known = (column, format) => column[row] && format(column[row]);
        return [['Hardware stage', shaders.hardwareStage[row]], ['Wave size', known(shaders.waveSize, String)],
                ['VGPRs', known(shaders.vgprs, String)], ['SGPRs', known(shaders.sgprs, String)],
                ['LDS', known(shaders.ldsBytes, formatBytes)], ['Scratch', known(shaders.scratchBytes, formatBytes)],
                ['Code', known(shaders.codeBytes, formatBytes)]];
    },
};

function describe(kind, row) {
    const pipeline = kind === 'shaders' ? nameOf('pipelines', capture.shaders.pipeline[row]) : '';
    return {title: pipeline ? `${pipeline}: ${nameOf(kind, row)}` : nameOf(kind, row), pairs: FACTS_OF[kind](row)};
}

const section = (title, pairs) => pairs.some(([, value]) => value) ? [element('h3', {}, title), facts(pairs)] : [];

/* A sample that is longer than the span would mostly tell of its neighbours. */
function meansDuring({begin, end}) {
    const meanOf = series => end - begin >= series.ends[0] - series.begin ? meanOver(series, begin, end) : NaN;
    const {stages, slots} = capture.occupancy, waves = stages.map(meanOf), total = waves.reduce((a, b) => a + b, 0);
    return [
        ...section('Mean waves on the whole GPU', [
            ...stages.map(({stage, name}, i) => [[swatch(stageColour(stage)), name], formatValue(waves[i] || NaN)]),
            ['Slots in use', total && formatShare(total, slots)]]),
        ...section('Mean of the counters\' samples', capture.counters.map(
            counter => [counter.name, formatValue(meanOf(counter), counter.unit)])),
    ];
}

function shaderCosts(shader) {
    const sums = new Map();
    for (const row of instructionsOf(shader)) {
        const {title} = instructionClass(row);
        sums.set(title, (sums.get(title) || 0) + capture.instructions.latency[row]);
    }
    if (sums.size && !shaderLatency[shader])
        return [element('h3', {}, 'No instruction timing'), element('p', {className: 'muted'},
            'It needs DETAIL=instructions, and a wave of this shader on the unit that is traced in detail.')];
    const {latency, text} = capture.instructions, share = sum => sum && formatShare(sum, shaderLatency[shader]);
    const costliest = instructionsOf(shader).sort((a, b) => latency[b] - latency[a]).slice(0, 5);
    return [
        ...section('Latency by kind', [...sums].sort((a, b) => b[1] - a[1]).map(([title, sum]) => [title, share(sum)])),
        ...section('Costliest instructions', costliest.map(
            row => [[instructionLink(row), ' ', capture.texts[text[row]].split(' ')[0]], share(latency[row])])),
    ];
}

function actions({kind, row, span, hasEvent}) {
    const pipeline = kind === 'pipelines' ? row : kind === 'events' || kind === 'shaders' ?
        capture[kind].pipeline[row] : -1;
    return [
        span && button('Zoom to it', () => timeline.zoomTo(span), {title: 'F'}),
        hasEvent && button('Its events', listEvents),
        kind === 'events' && pipeline >= 0 && button('Its pipeline', () => select('pipelines', pipeline)),
        ...shadersOf(pipeline).map(shader => button(`${nameOf('shaders', shader)} code`, () => openShader(shader),
                                                    {ariaPressed: kind === 'shaders' && shader === listing.shader})),
    ].filter(Boolean);
}

function overview() {
    return [
        element('h2', {}, 'Nothing selected'),
        ...section('Busy', capture.queues.busy.map((busy, queue) => [
            nameOf('queues', queue), busy && `${formatTime(busy)} (${formatShare(busy, gpuTime)})`])),
        ...section('Getting around', [
            ['Zoom', 'wheel, or W and S'], ['Move', 'drag, or A and D'], ['Measure', 'drag with Shift'],
            ['Zoom to it', 'double click, or F'], ['Show all', '0'], ['Deselect', 'Escape'],
            ['More tracks', 'wheel over their names']]),
    ];
}

function showDetails() {
    const {kind, row, span} = selection;
    if (!kind)
        return byId('details').replaceChildren(...overview());
    const {title, pairs} = kind !== 'range' ? describe(kind, row) : {title: formatTime(span.end - span.begin),
        pairs: [['From', formatMoment(span.begin)], ['To', formatMoment(span.end)]]};
    const isOneSpan = span && (kind !== 'paths' || capture.paths.count[row] === 1);
    byId('details').replaceChildren(element('h2', {}, title), ...actions(selection), facts(pairs),
                                    ...isOneSpan ? meansDuring(span) : [],
                                    ...kind === 'shaders' ? shaderCosts(row) : []);
}
