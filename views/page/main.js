/* The page's heading, and the selection that ties the timeline, the table and the details together. */
/* global capture, gpuTime, largest, nameOf, isWithinPath, shaderLatency, byId, element, button, formatCount,
   formatTime, timeline, table, tabs, showDetails */
/* exported select, viewChanged, openShader, showInstruction, listEvents */

/* `kind` names a table of the capture, or is 'range' or empty. hasEvent(row) tells the events that belong to it. */
let selection = {kind: '', row: -1};
const listing = {shader: shaderLatency.indexOf(largest(shaderLatency)), scope: null};

const tabOf = kind => tabs.find(tab => tab.kind === kind);

function spanOf(kind, row) {
    if (kind === 'paths')
        return spanOf('labels', capture.paths.firstLabel[row]);
    const {begin, end} = capture[kind] || {};
    return begin && begin[row] >= 0 ? {begin: begin[row], end: end[row]} : null;
}

function eventTest(kind, row) {
    const {events} = capture;
    if (kind === 'shaders')
        return eventTest('pipelines', capture.shaders.pipeline[row]);
    if (kind === 'pipelines' && row >= 0 && capture.pipelines.events[row])
        return event => events.pipeline[event] === row;
    if (kind === 'paths' && capture.paths.events[row])
        return event => isWithinPath(events.label[event], row);
    return null;
}

function select(kind, row, span = spanOf(kind, row)) {
    selection = {kind, row, span, hasEvent: eventTest(kind, row)};
    const tab = tabOf(kind === 'labels' ? 'paths' : kind);
    if (tab && tab !== table.tab)
        showTab(tab);
    if (span && kind !== 'range')
        timeline.reveal(span);
    if (kind === 'counters')
        timeline.revealPlot(capture.counters[row]);
    timeline.redraw();
    table.revealChosen();
    showDetails();
}

function openShader(shader) {
    listing.shader = shader;
    showTab(tabOf('shaders'));
    select('shaders', shader);
}

function showInstruction(row) {
    const tab = tabOf('shaders');
    if (table.tab !== tab || tab.filter)
        showTab(Object.assign(tab, {filter: ''}));
    table.choose(row);
}

function setScope(scope, name) {
    listing.scope = scope;
    byId('scope').textContent = `\u00d7 ${name}`;
    showTab(tabOf('events'));
}

function listEvents() {
    const {kind, row, hasEvent} = selection;
    setScope(hasEvent, kind === 'shaders' ? nameOf('pipelines', capture.shaders.pipeline[row]) : nameOf(kind, row));
}

function showTab(shown) {
    for (const tab of tabs)
        tab.button.setAttribute('aria-selected', tab === shown);
    byId('filter').value = shown.filter;
    byId('in-view-label').hidden = !shown.followsView;
    byId('scope').hidden = shown.kind !== 'events' || !listing.scope;
    table.show(shown);
}

/* Sorting a long table at each step of a zoom would hold the zoom up. */
let viewTimer;
function viewChanged() {
    clearTimeout(viewTimer);
    if (byId('in-view').checked && table.tab.followsView)
        viewTimer = setTimeout(() => table.update(), 150);
}

function showHeading() {
    document.title = `${capture.title} \u2013 sqtt report`;
    document.querySelector('h1').textContent = capture.title;
    byId('device').textContent = [capture.device, capture.generation, capture.driver].filter(Boolean).join(' \u00b7 ');
    const barriers = capture.events.isBarrier.filter(Boolean).length, frames = capture.frames.number.length;
    const counts = [['Frames', frames > 1 && frames], ['Events', capture.events.name.length - barriers],
                    ['Barriers', barriers], ['Pipelines', capture.pipelines.name.length], ['Waves', capture.waves]];
    const figures = [['GPU time', gpuTime ? formatTime(gpuTime) : 'none'],
                     ...counts.filter(([, count]) => count).map(([name, count]) => [name, formatCount(count)])];
    byId('figures').append(...figures.map(
        ([name, value]) => element('div', {}, element('dt', {}, name), element('dd', {}, value))));
}

function showBanners() {
    const line = (className, heading, text) => element('p', {className}, element('b', {}, heading), text);
    const why = [capture.reason, capture.remedy].filter(Boolean).join('; ');
    const {heading, isNote, text} = capture.cautions;
    const lines = text.map((caution, i) => line('', isNote[i] ? '' : heading[i], caution));
    const notes = lines.filter((_, i) => isNote[i]), count = `${notes.length} note${notes.length > 1 ? 's' : ''}`;
    byId('banners').append(...[
        capture.isSimulated && line('warning', 'Simulated', 'No time on this page is a measurement of a GPU.'),
        capture.isTruncated && line('danger', 'Truncated', `Part of the work is missing${why ? `: ${why}` : '.'}`),
        capture.status === 'timing-only' && line('', 'Timings only', why),
        ...lines.filter((_, i) => !isNote[i]),
        notes.length && element('details', {open: !gpuTime}, element('summary', {}, count), ...notes),
    ].filter(Boolean));
}

function listen() {
    const keys = {
        w: () => timeline.zoom(1 / 1.5), s: () => timeline.zoom(1.5), a: () => timeline.pan(-0.15),
        d: () => timeline.pan(0.15), f: () => selection.span && timeline.zoomTo(selection.span),
        0: () => timeline.fit(), escape: () => select('', -1), '/': () => byId('filter').focus(),
    };
    document.onkeydown = event => {
        const action = keys[event.key.toLowerCase()];
        if (action && event.target.id !== 'filter' && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            action();
        }
    };
    byId('zoom-in').onclick = () => timeline.zoom(1 / 2);
    byId('zoom-out').onclick = () => timeline.zoom(2);
    byId('zoom-fit').onclick = keys[0];
    byId('scope').onclick = () => setScope(null, '');
    byId('in-view').onchange = () => table.show(table.tab);
    byId('filter').oninput = event => {
        table.tab.filter = event.target.value;
        table.show(table.tab);
    };
    byId('splitter').onpointerdown = event => event.target.setPointerCapture(event.pointerId);
    byId('splitter').onpointermove = event => {
        const pane = byId('timeline'), bottom = Math.min(event.clientY, innerHeight - 110);
        if (event.target.hasPointerCapture(event.pointerId))
            Object.assign(pane.style, {height: `${bottom - pane.offsetTop}px`, maxHeight: 'none'});
    };
}

function start() {
    showHeading();
    showBanners();
    for (const tab of tabs) {
        const show = () => {
            showTab(tab);
            table.revealChosen();
        };
        tab.button = button(tab.title, tab.kind === 'shaders' ? () => openShader(listing.shader) : show,
                            {id: `tab-${tab.kind}`, role: 'tab', hidden: !tab.count});
        byId('tabs').append(tab.button);
    }
    showTab(tabs.find(tab => tab.count) || tabOf('events'));
    showDetails();
    listen();
    timeline.fit();
}

start();
