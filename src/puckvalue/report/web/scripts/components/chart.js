// Vega-Lite charts. charts.js, which holds the library and the specs, loads with the first chart.

import { METADATA } from "../data.js";
import { createElement, downloadFile, loadScript } from "../dom.js";
import { formatFileName } from "../formats.js";
import { renderNotice } from "./layout.js";

const EXPORT_WIDTH_PIXELS = 720;
const CARD_CHART_WIDTH_PIXELS = 400;
const STACKED_CHART_HEIGHT_PIXELS = 135;

/**
 * @typedef {object} MountedChart
 * @property {HTMLElement} container
 * @property {(width: number) => VegaSpec} buildSpec
 * @property {ChartOptions["getRoute"]} getRoute
 * @property {HTMLElement} readout The values of the mark that was last tapped.
 * @property {ResizeObserver} observer
 * @property {number} width The container's width at the start of the latest render.
 * @property {EmbedResult} [embedResult]
 */

/** @type {Promise<unknown> | undefined} */
let libraryPromise;
/** @type {Set<MountedChart>} */
const mountedCharts = new Set();

/**
 * Return a figure that is filled asynchronously, and rendered again when its width changes.
 * @param {string} name A key of `CHARTS.definitions`.
 * @param {Row[]} rows
 * @param {ChartOptions} options
 */
export function renderChart(name, rows, options = {}) {
  const container = createElement("div.chart", { "data-chart": name });
  const figure = createElement("figure.panel", {}, container);
  const mountChart = () => {
    const definition = CHARTS.definitions[name];
    const title = options.title ?? definition.title;
    /** @type {MountedChart} */
    const chart = {
      container,
      buildSpec: (width) => bindSpec(definition, rows, options, width),
      getRoute: options.getRoute,
      readout: createElement("p.readout", { role: "status" }),
      observer: new ResizeObserver(() => resizeChart(chart)),
      width: 0,
    };
    const buttons = ["png", "svg"].map((format) => {
      const onclick = () =>
        exportImage(chart.buildSpec(EXPORT_WIDTH_PIXELS), title, options.subtitle, format);
      return createElement(
        "button",
        { "aria-label": `Save ${title} as ${format}`, onclick },
        format.toUpperCase(),
      );
    });
    figure.prepend(
      createElement(
        "div.chart-header",
        {},
        createElement("h3", {}, title),
        createElement("span.export-buttons", {}, buttons),
      ),
    );
    // The container's height follows its neighbours, so observing it could loop.
    const widthProbe = createElement("div");
    figure.append(
      widthProbe,
      chart.readout,
      createElement("figcaption.caption", {}, definition.caption),
    );
    chart.observer.observe(widthProbe);
    mountedCharts.add(chart);
  };
  libraryPromise ??= loadScript("charts.js");
  libraryPromise.then(mountChart, (error) => container.replaceWith(renderNotice(error.message)));
  return figure;
}

/** Release the observers and Vega views of charts that are no longer in the document. */
export function disposeDetachedCharts() {
  document.getElementById("vg-tooltip-element")?.classList.remove("visible");
  for (const chart of mountedCharts) {
    if (chart.container.isConnected) continue;
    chart.observer.disconnect();
    chart.embedResult?.finalize();
    mountedCharts.delete(chart);
  }
}

/** @type {(definition: ChartDefinition, rows: Row[], options: ChartOptions, width: number) => VegaSpec} */
function bindSpec({ spec, aspectRatio }, rows, { params = {}, datasets = {} }, width) {
  return structuredClone({
    ...spec,
    width,
    height: aspectRatio ? Math.round(width * aspectRatio) : spec.height,
    datasets: { rows, ...datasets },
    params: Object.entries(params).map(([name, value]) => ({ name, value })),
    config: { ...CHARTS.config, font: getComputedStyle(document.body).fontFamily },
  });
}

/**
 * `autosize` is patched into the compiled Vega spec, because Vega-Lite logs a spurious warning
 * when a fitted width is combined with a step-based height.
 * @type {(container: HTMLElement, spec: VegaSpec) => Promise<EmbedResult>}
 */
function embedSpec(container, { autosize, ...spec }) {
  return vegaEmbed(container, spec, {
    actions: false,
    renderer: "svg",
    patch: (compiled) => ({ ...compiled, autosize }),
  });
}

/** @param {MountedChart} chart */
async function resizeChart(chart) {
  const width = chart.container.clientWidth;
  if (!width || width === chart.width) return;
  chart.width = width;
  const viewElement = createElement("div");
  const embedResult = await embedSpec(viewElement, chart.buildSpec(width));
  const isSuperseded = width !== chart.width;
  if (isSuperseded) return embedResult.finalize();
  chart.embedResult?.finalize();
  chart.embedResult = embedResult;
  chart.container.replaceChildren(viewElement);
  embedResult.view.addEventListener("click", (event, item) => handleClick(chart, event, item));
}

/**
 * A mouse click follows the mark's route. A touch has no hover, so it displays the mark's tooltip
 * below the chart, with the route as a link.
 * @type {(chart: MountedChart, event: PointerEvent, item: SceneItem | undefined) => void}
 */
function handleClick({ getRoute, readout }, event, item) {
  const route = item?.datum && getRoute?.(item.datum);
  if (route && event.pointerType === "mouse") {
    location.hash = route;
    return;
  }
  const values = Object.entries(item?.tooltip ?? {}).map(([name, value]) => `${name}: ${value}`);
  readout.replaceChildren(values.join(" · "));
  if (route) readout.append(" · ", createElement("a", { href: route }, "Open"));
}

/** Resolve once every chart in the document has been drawn, and so has its final height. */
export async function waitForCharts() {
  while (document.querySelector(".chart:empty")) await new Promise(requestAnimationFrame);
}

/**
 * Download several charts as one PNG image. Each of `columns` has rows by chart name, top first.
 * @type {(columns: Tables[], title: string, subtitle: string) => Promise<void>}
 */
export async function exportCharts(columns, title, subtitle) {
  await libraryPromise;
  const stacks = columns
    .map((column) => Object.entries(column).filter(([, rows]) => rows.length))
    .filter((stack) => stack.length);
  const resolve = { scale: { color: "independent" }, legend: { color: "independent" } };
  const hconcat = stacks.map((stack) => ({
    resolve,
    vconcat: stack.map(([name]) => {
      const {
        spec: { autosize: _, ...spec },
        title: text,
      } = CHARTS.definitions[name];
      return {
        ...spec,
        data: { name },
        width: CARD_CHART_WIDTH_PIXELS,
        height: stack.length > 1 ? STACKED_CHART_HEIGHT_PIXELS : spec.height,
        title: { text, fontSize: 14, offset: 4 },
      };
    }),
  }));
  const spec = {
    hconcat,
    spacing: 40,
    datasets: Object.fromEntries(stacks.flat()),
    config: CHARTS.config,
    autosize: "pad",
    resolve,
  };
  await exportImage(structuredClone(spec), title, subtitle, "png");
}

/** @type {(spec: VegaSpec, title: string, subtitle: string | undefined, format: string) => Promise<void>} */
async function exportImage(spec, title, subtitle, format) {
  const subtitleParts = [subtitle, METADATA.isSimulated && "Simulated data"].filter(Boolean);
  const { view, finalize } = await embedSpec(createElement("div"), {
    ...spec,
    title: { text: title, subtitle: subtitleParts.join(" · "), fontSize: 22, subtitleFontSize: 13 },
    padding: 16,
  });
  const url = await view.toImageURL(format, format === "png" ? 2 : 1);
  downloadFile(formatFileName([title, subtitle], format), url);
  finalize();
}
