/* What each tab of the table lists. */
/* global capture, rowsOf, largest, duration, gpuTime, nameOf, pathOf, shadersOf, instructionsOf, shaderLatency, byId,
   element, button, swatch, colourOf, instructionClass, formatCount, formatTime, formatMoment, formatShare, formatValue,
   formatBytes, timeline, table, selection, listing, openShader, showInstruction, workingFrames */
/* exported tabs, instructionLink */

const numberColumn = (title, width, value, format = formatCount, more = {}) =>
    ({title, width, value, text: row => format(value(row)), className: 'number', isCost: true, ...more});
const placeColumn = (title, width, value, format, more = {}) =>
    numberColumn(title, width, value, format, {isCost: false, ...more});
const blankZero = format => value => value ? format(value) : '';

function namedColumn(title, kind, rowOf, more = {}) {
    const value = row => nameOf(kind, rowOf(row));
    return {title, value, content: row => rowOf(row) < 0 ? [] : [swatch(colourOf(kind, rowOf(row))), value(row)],
        ...more};
}

function shareColumn(value, help) {
    return numberColumn('Share', 130, value, time => formatShare(time, gpuTime),
                        {bars: row => [value(row) / gpuTime], help});
}

function spanColumns(spans) {
    const longest = largest(rowsOf(spans.begin).map(row => duration(spans, row)));
    return [
        placeColumn('Start', 100, row => spans.begin[row], formatMoment),
        numberColumn('Duration', 130, row => duration(spans, row), formatTime,
                     {bars: row => [duration(spans, row) / longest]}),
    ];
}

function placeColumns({queue, frame}) {
    return [
        capture.queues.name.length > 1 && {title: 'Queue', width: 96, value: row => nameOf('queues', queue[row])},
        capture.frames.number.length > 1 && placeColumn('Frame', 70, row => capture.frames.number[frame[row]], String),
    ];
}

function busyColumns({busy}, help) {
    const frames = workingFrames.length;
    return [
        numberColumn('Time', 90, row => busy[row], formatTime, {help}),
        frames > 1 && numberColumn('Per frame', 90, row => busy[row] / frames, formatTime),
        shareColumn(row => busy[row], 'Of the time from the first GPU timestamp to the last'),
    ];
}

/* The rows that have every word of the filter in one of their texts. */
function filtered(rows, textsOf) {
    const words = byId('filter').value.toLowerCase().split(/\s+/).filter(Boolean);
    return !words.length ? rows : rows.filter(row => {
        const text = textsOf(row).join(' ').toLowerCase();
        return words.every(word => text.includes(word));
    });
}

function inView(spans, rows) {
    return byId('in-view').checked ?
        rows.filter(row => spans.end[row] >= timeline.begin && spans.begin[row] <= timeline.end) : rows;
}

const zoomToSelection = () => selection.span && timeline.zoomTo(selection.span);

function labelTab() {
    const {paths} = capture, folded = new Set();
    const twisty = row => {
        const node = button(!paths.children[row] ? '' : folded.has(row) ? '\u25b8' : '\u25be', () => {
            if (!folded.delete(row))
                folded.add(row);
            table.update();
        }, {className: 'twisty', disabled: !paths.children[row], ariaLabel: 'Fold or unfold'});
        node.style.marginLeft = `${14 * Math.min(paths.depth[row], 20)}px`;
        return node;
    };
    return {
        title: 'Labels', kind: 'paths', count: paths.name.length, sortedBy: 'Time', open: zoomToSelection,
        columns: [
            {title: 'Label', value: row => paths.name[row], text: pathOf,
                content: row => [twisty(row), swatch(colourOf('paths', row)), paths.name[row]]},
            ...busyColumns(paths, 'While any label with this path was running'),
            numberColumn('Count', 70, row => paths.count[row]),
            capture.events.name.length && numberColumn('Events', 80, row => paths.events[row]),
            capture.waves && numberColumn('Waves', 100, row => paths.waves[row]),
        ],
        chosenRow: () => selection.kind === 'labels' ? capture.labels.path[selection.row] :
            selection.kind === 'paths' ? selection.row : -1,
        rows() {
            const kept = new Set();
            for (let row of filtered(rowsOf(paths.name), path => [pathOf(path)]))
                for (; row >= 0 && !kept.has(row); row = paths.parent[row])
                    kept.add(row);
            return [...kept];
        },
        /* Children follow their parent, and keep their order among themselves. */
        arrange(sorted) {
            const children = new Map([-1, ...sorted].map(row => [row, []])), rows = [];
            sorted.reverse().forEach(row => children.get(paths.parent[row]).push(row));
            for (const stack = children.get(-1); stack.length;) {
                const row = stack.pop();
                rows.push(row);
                if (!folded.has(row))
                    children.get(row).forEach(child => stack.push(child));
            }
            return rows;
        },
    };
}

function eventTab() {
    const {events} = capture;
    const textsOf = row => [nameOf('events', row), events.label[row] < 0 ? '' : pathTexts[pathOfEvent(row)],
                            nameOf('pipelines', events.pipeline[row]), nameOf('queues', events.queue[row])];
    const pathOfEvent = row => capture.labels.path[events.label[row]];
    const pathTexts = rowsOf(capture.paths.name).map(pathOf);
    return {
        title: 'Events', kind: 'events', count: events.name.length, sortedBy: '#', open: zoomToSelection,
        followsView: true,
        columns: [
            placeColumn('#', 66, row => row, String),
            {title: 'Command', value: row => nameOf('events', row)},
            capture.labels.name.length && namedColumn('Label', 'labels', row => events.label[row]),
            namedColumn('Pipeline', 'pipelines', row => events.pipeline[row]),
            ...placeColumns(events),
            ...spanColumns(events),
            numberColumn('Waves', 80, row => events.waves[row], blankZero(formatCount)),
        ],
        rows: () => filtered(inView(events, rowsOf(events.name).filter(listing.scope || (() => true))), textsOf),
    };
}

function pipelineTab() {
    const {pipelines, shaders} = capture;
    const most = column => row => largest(shadersOf(row).map(shader => column[shader]));
    const stages = row => shadersOf(row).map(shader => nameOf('shaders', shader)).join(' ');
    const costliest = row => shadersOf(row).reverse().sort((a, b) => shaderLatency[b] - shaderLatency[a])[0];
    return {
        title: 'Pipelines', kind: 'pipelines', count: pipelines.name.length, sortedBy: 'Time',
        open: row => pipelines.shaders[row] && openShader(costliest(row)),
        columns: [
            namedColumn('Pipeline', 'pipelines', row => row),
            {title: 'Shaders', width: 150, value: stages, content: row => shadersOf(row).map(
                shader => button(nameOf('shaders', shader), () => openShader(shader), {title: 'Open the shader'}))},
            ...busyColumns(pipelines, 'While any of its events was running'),
            numberColumn('Events', 76, row => pipelines.events[row]),
            numberColumn('Waves', 90, row => pipelines.waves[row]),
            numberColumn('VGPRs', 72, most(shaders.vgprs), blankZero(formatCount), {help: 'The most of any stage'}),
            numberColumn('LDS', 72, most(shaders.ldsBytes), blankZero(formatBytes)),
            numberColumn('Scratch', 80, most(shaders.scratchBytes), blankZero(formatBytes)),
        ],
        rows: () => filtered(rowsOf(pipelines.name), row => [pipelines.name[row], pipelines.hash[row], stages(row)]),
    };
}

const formatAddress = address => `0x${address.toString(16)}`;
const instructionLink = row =>
    button(formatAddress(capture.instructions.address[row]), () => showInstruction(row), {className: 'link'});

function shaderTab() {
    const {text, address, hits, latency, stall, idle} = capture.instructions;
    const textOf = row => capture.texts[text[row]];
    /* The operand counts words from the next instruction, in 16 bits with a sign. */
    const branchTarget = row => {
        const words = /^s_c?branch\w* (-?\d+)$/.exec(textOf(row));
        return words ? instructionsOf(listing.shader).find(
            other => address[other] === address[row] + 4 + 4 * (words[1] << 16 >> 16)) : undefined;
    };
    const code = row => {
        const [, opcode, operands] = /^(\S*)(.*)$/s.exec(textOf(row));
        if (!hits[row] && shaderLatency[listing.shader])
            return [element('span', {className: 'muted'}, textOf(row))];
        const target = branchTarget(row);
        return [element('span', {className: instructionClass(row).className}, opcode), operands,
                ...target === undefined ? [] : ['  \u2192 ', instructionLink(target)]];
    };
    let chosen = -1, costliest = 0;
    return {
        title: 'Shader', kind: 'shaders', count: capture.shaders.pipeline.length, sortedBy: 'Address',
        columns: [
            placeColumn('Address', 86, row => address[row], formatAddress, {className: 'number muted'}),
            {title: 'Instruction', value: textOf, content: code, className: 'code'},
            numberColumn('Hits', 76, row => hits[row], blankZero(formatCount)),
            numberColumn('Latency', 170, row => latency[row], blankZero(formatCount), {
                bars: row => [latency[row] / costliest, stall[row] / costliest],
                help: 'Clocks from the first attempt to issue it, over all traced waves. The stall is in red'}),
            numberColumn('Share', 68, row => latency[row],
                         blankZero(value => formatShare(value, shaderLatency[listing.shader]))),
            numberColumn('Per hit', 74, row => hits[row] && latency[row] / hits[row], blankZero(formatValue)),
            numberColumn('Stall', 88, row => stall[row], blankZero(formatCount), {help: 'Clocks until it could issue'}),
            numberColumn('Idle', 88, row => idle[row], blankZero(formatCount),
                         {help: 'Clocks since the instruction before it ended'}),
        ],
        chosenRow: () => chosen,
        choose: row => chosen = row,
        rows() {
            costliest = largest(instructionsOf(listing.shader).map(row => latency[row]));
            return filtered(instructionsOf(listing.shader), row => [textOf(row)]);
        },
        whyEmpty: () => instructionsOf(listing.shader).length ? 'No row matches.' :
            'This shader was not disassembled. The notes at the top say why.',
    };
}

function queueTab() {
    const {items} = capture;
    const wait = row => items.cpu[row] < 0 || items.begin[row] < 0 ? -1 : items.begin[row] - items.cpu[row];
    return {
        title: 'Queues', kind: 'items', count: items.name.length, sortedBy: '#', open: zoomToSelection,
        followsView: true,
        columns: [
            placeColumn('#', 66, row => row, String),
            {title: 'Item', value: row => nameOf('items', row)},
            ...placeColumns(items),
            placeColumn('CPU call', 100, row => items.cpu[row], formatMoment),
            numberColumn('Queued for', 110, wait, formatTime, {help: 'From the call until the GPU began'}),
            ...spanColumns(items),
        ],
        rows: () => filtered(inView(items, rowsOf(items.name)),
                             row => [nameOf('items', row), nameOf('queues', items.queue[row])]),
    };
}

function counterTab() {
    const {counters} = capture;
    const valueColumn = (title, value, help) =>
        numberColumn(title, 150, value, null, {text: row => formatValue(value(row), counters[row].unit), help});
    return {
        title: 'Counters', kind: 'counters', count: counters.length, sortedBy: '#',
        columns: [
            placeColumn('#', 66, row => row, String),
            {title: 'Counter', value: row => counters[row].name},
            valueColumn('Overall', row => counters[row].overall, 'A sum, or for a ratio the ratio of the sums'),
            valueColumn('Highest sample', row => counters[row].peak),
            numberColumn('Samples', 100, row => counters[row].values.length),
        ],
        rows: () => filtered(rowsOf(counters), row => [counters[row].name]),
    };
}

function completeTab(tab) {
    const columns = tab.columns.filter(Boolean), sortColumn = columns.find(({title}) => title === tab.sortedBy);
    return {whyEmpty: () => tab.count ? 'No row matches.' : 'This capture has nothing to list.', filter: '', ...tab,
        columns, sortColumn, descends: sortColumn.isCost};
}

const tabs = [labelTab(), eventTab(), pipelineTab(), shaderTab(), queueTab(), counterTab()].map(completeTab);
