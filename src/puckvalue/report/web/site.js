// Generated from scripts/ by make bundle. Do not edit.
"use strict";
(() => {
  // src/puckvalue/report/web/scripts/dom.js
  function createElement(selector, attributes = {}, ...children) {
    const [tagName, ...classNames] = selector.split(".");
    const element = document.createElement(tagName);
    if (classNames.length) element.classList.add(...classNames);
    for (const [name, value] of Object.entries(attributes)) {
      if (name.startsWith("on")) Reflect.set(element, name, value);
      else if (value != null && value !== false)
        element.setAttribute(name, value === true ? "" : String(value));
    }
    element.append(...flattenContent(children));
    return element;
  }
  function flattenContent(content) {
    if (Array.isArray(content)) return content.flatMap(flattenContent);
    if (content == null || content === false) return [];
    return [typeof content === "number" ? String(content) : content];
  }
  function requireElement(id) {
    const element = document.getElementById(id);
    if (!element) throw new Error(`index.html has no element with id "${id}".`);
    return element;
  }
  function loadScript(src) {
    return new Promise((onload, reject) => {
      const onerror = () => reject(new Error(`The file ${src} is missing. Copy the whole report directory.`));
      document.head.append(createElement("script", { src, onload, onerror }));
    });
  }
  function downloadFile(fileName, url) {
    createElement("a", { download: fileName, href: url }).click();
  }

  // src/puckvalue/report/web/scripts/serialization.js
  async function decodeBundle(base64) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return decodeTables(await new Response(stream).json());
  }
  function decodeTables(tables) {
    return Object.fromEntries(
      Object.entries(tables).map(([name, table]) => [name, decodeRows(table)])
    );
  }
  function decodeRows({ categories, columns }) {
    const keys = Object.keys(columns);
    return (columns[keys[0]] ?? []).map((_, rowIndex) => {
      const row = {};
      for (const key of keys) {
        const value = columns[key][rowIndex];
        row[key] = key in categories && typeof value === "number" ? categories[key][value] : value;
      }
      return row;
    });
  }
  function encodeCsv(rows, keys) {
    const records = [keys, ...rows.map((row) => keys.map((key) => encodeCsvField(row[key])))];
    return `\uFEFF${records.map((fields) => `${fields.join(",")}\r
`).join("")}`;
  }
  function encodeCsvField(value) {
    if (Array.isArray(value)) return encodeCsvField(value.join("/"));
    if (typeof value !== "string") return value ?? "";
    const text = /^(\s*[=+\-@]|[\t\r])/.test(value) ? `'${value}` : value;
    return `"${text.replaceAll('"', '""')}"`;
  }

  // src/puckvalue/report/web/scripts/data.js
  var inlineData = JSON.parse(requireElement("initial-data").textContent);
  var METADATA = inlineData.metadata;
  var IMPACT_DIGITS = METADATA.unit === "wins" ? 3 : 2;
  var encodedBundles = /* @__PURE__ */ new Map();
  var bundleCache = /* @__PURE__ */ new Map([
    [`${METADATA.defaultSeasonKey}-leaders`, Promise.resolve(decodeTables(inlineData.leaders))]
  ]);
  function registerDataBundle(name, base64) {
    encodedBundles.set(name, base64);
  }
  function loadBundle(name) {
    const bundle = bundleCache.get(name) ?? readBundle(name);
    bundleCache.set(name, bundle);
    return bundle;
  }
  async function readBundle(name) {
    await loadScript(`data/${name}.js`);
    const base64 = encodedBundles.get(name);
    if (!base64) throw new Error(`The file data/${name}.js is corrupt. Run puckvalue report again.`);
    encodedBundles.delete(name);
    return decodeBundle(base64);
  }
  function loadPlayerShard(name, playerId) {
    return loadBundle(`${name}-${Math.abs(playerId) % METADATA.playerShardCount}`);
  }
  function findSeason(key) {
    return METADATA.seasons.find((season) => season.key === key);
  }

  // src/puckvalue/report/web/scripts/formats.js
  var MISSING_VALUE = "\u2013";
  var dateFormat;
  function createDecimalFormatter(digits, options = {}) {
    let numberFormat;
    const getNumberFormat = () => numberFormat ??= new Intl.NumberFormat("en-US", {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
      signDisplay: "negative",
      ...options
    });
    const precision = digits + (options.style === "percent" ? 2 : 0);
    return (value) => value == null ? MISSING_VALUE : getNumberFormat().format(Number(value.toFixed(precision))).replace("-", "\u2212");
  }
  function createSignedFormatter(digits) {
    return createDecimalFormatter(digits, { signDisplay: "exceptZero" });
  }
  function createPercentFormatter(digits, signDisplay = "auto") {
    return createDecimalFormatter(digits, { style: "percent", signDisplay });
  }
  function createDollarFormatter(signDisplay) {
    const format = createDecimalFormatter(2, { style: "currency", currency: "USD", signDisplay });
    return (dollars) => dollars == null ? MISSING_VALUE : `${format(dollars / 1e6)}M`;
  }
  var formatInteger = createDecimalFormatter(0);
  var formatSignedInteger = createSignedFormatter(0);
  var formatRating = createSignedFormatter(2);
  var formatSignedTotal = createSignedFormatter(1);
  var formatPercent = createPercentFormatter(0);
  var formatDollars = createDollarFormatter("auto");
  var formatSignedDollars = createDollarFormatter("exceptZero");
  function formatOdds(probability) {
    if (probability != null && probability > 0 && probability < 5e-3) return "<1%";
    if (probability != null && probability < 1 && probability >= 0.995) return ">99%";
    return formatPercent(probability);
  }
  function formatSeason(startYear) {
    return `${startYear}-${String(startYear + 1).slice(2)}`;
  }
  function formatCount(count, singularNoun) {
    return `${formatInteger(count)} ${singularNoun}${count === 1 ? "" : "s"}`;
  }
  function formatMinutes(seconds) {
    return formatInteger(seconds == null ? null : seconds / 60);
  }
  function formatClock(seconds) {
    if (seconds == null) return MISSING_VALUE;
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
  function formatPeriod(period) {
    return ["1st", "2nd", "3rd", "OT"][period - 1] ?? `${period - 3}OT`;
  }
  function formatGameTime({ period, period_seconds }) {
    return `${formatPeriod(period)} ${formatClock(period_seconds)}`;
  }
  function formatDate(isoDate) {
    dateFormat ??= new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
    return isoDate == null ? "Date unknown" : dateFormat.format(new Date(isoDate));
  }
  function formatLabel(identifier) {
    if (identifier == null) return MISSING_VALUE;
    return identifier[0].toUpperCase() + identifier.slice(1).replaceAll("_", " ");
  }
  function formatFileName(parts, extension) {
    const tokens = parts.filter(Boolean).join(" ").match(/[\p{L}\p{N}]+/gu) ?? [];
    return `${tokens.join("-").slice(0, 120)}.${extension}`;
  }

  // src/puckvalue/report/web/scripts/view-state.js
  function readViewState(key, defaultValue) {
    return history.state?.[key] ?? defaultValue;
  }
  function writeViewState(key, value) {
    history.replaceState({ ...history.state, [key]: value }, "");
  }

  // src/puckvalue/report/web/scripts/components/layout.js
  var MISSING_DATA_MESSAGES = {
    lineups: "This needs the players on the ice, from play-by-play that lists them or has shift charts.",
    players: "This needs play-by-play that says which player made each play.",
    actions: "The play-by-play has no action here.",
    detail: "Plays and game-by-game charts were written for the latest seasons only. For this one, run `puckvalue report --all-seasons`.",
    salaries: "This needs salaries: give a file of cap hits to `puckvalue run --salaries FILE`.",
    previousSeason: "This needs the season before as well: give both seasons' games to `puckvalue run`.",
    evaluation: "These scores have not been computed. Run `puckvalue evaluate`.",
    backtest: "The forecasters have not been compared. Run `puckvalue backtest`."
  };
  function renderPageHeader(title, subtitle, ...controls) {
    return createElement(
      "div.page-header",
      {},
      createElement(
        "div",
        {},
        createElement("h1", {}, title),
        createElement("p.subtitle", {}, subtitle)
      ),
      createElement("div.controls", {}, controls)
    );
  }
  function renderSection(title, ...content) {
    return createElement("section", {}, createElement("h2", {}, title), content);
  }
  function renderPanel(title, ...content) {
    return createElement("div.panel", {}, title && createElement("h3", {}, title), content);
  }
  function renderCollapsedPanel(title, content) {
    const key = `${title}/isOpen`;
    const onclick = () => writeViewState(key, !panel.hasAttribute("open"));
    const summary = createElement("summary", { onclick }, title);
    const panel = createElement(
      "details.panel",
      { open: readViewState(key, false) },
      summary,
      content
    );
    return panel;
  }
  function renderGrid(...panels) {
    return createElement("div.grid", {}, panels);
  }
  function renderCaption(...text) {
    return createElement("p.caption", {}, text);
  }
  function renderNotice(message) {
    const spans = message.split("`").map((span, index) => index % 2 ? createElement("code", {}, span) : span);
    return createElement("p.notice", {}, spans);
  }
  function renderTiles(...tiles) {
    const renderTile = ([label, value, caption]) => createElement(
      "div",
      {},
      createElement("dt", {}, label),
      createElement("dd", {}, value, createElement("small", {}, caption))
    );
    return createElement(
      "dl.tiles",
      {},
      tiles.map((tile) => tile && renderTile(tile))
    );
  }

  // src/puckvalue/report/web/scripts/components/chart.js
  var EXPORT_WIDTH_PIXELS = 720;
  var CARD_CHART_WIDTH_PIXELS = 400;
  var STACKED_CHART_HEIGHT_PIXELS = 135;
  var libraryPromise;
  var mountedCharts = /* @__PURE__ */ new Set();
  function renderChart(name, rows, options = {}) {
    const container = createElement("div.chart", { "data-chart": name });
    const figure = createElement("figure.panel", {}, container);
    const mountChart = () => {
      const definition = CHARTS.definitions[name];
      const title = options.title ?? definition.title;
      const chart = {
        container,
        buildSpec: (width) => bindSpec(definition, rows, options, width),
        getRoute: options.getRoute,
        readout: createElement("p.readout", { role: "status" }),
        observer: new ResizeObserver(() => resizeChart(chart)),
        width: 0
      };
      const buttons = ["png", "svg"].map((format) => {
        const onclick = () => exportImage(chart.buildSpec(EXPORT_WIDTH_PIXELS), title, options.subtitle, format);
        return createElement(
          "button",
          { "aria-label": `Save ${title} as ${format}`, onclick },
          format.toUpperCase()
        );
      });
      figure.prepend(
        createElement(
          "div.chart-header",
          {},
          createElement("h3", {}, title),
          createElement("span.export-buttons", {}, buttons)
        )
      );
      const widthProbe = createElement("div");
      figure.append(
        widthProbe,
        chart.readout,
        createElement("figcaption.caption", {}, definition.caption)
      );
      chart.observer.observe(widthProbe);
      mountedCharts.add(chart);
    };
    libraryPromise ??= loadScript("charts.js");
    libraryPromise.then(mountChart, (error) => container.replaceWith(renderNotice(error.message)));
    return figure;
  }
  function disposeDetachedCharts() {
    document.getElementById("vg-tooltip-element")?.classList.remove("visible");
    for (const chart of mountedCharts) {
      if (chart.container.isConnected) continue;
      chart.observer.disconnect();
      chart.embedResult?.finalize();
      mountedCharts.delete(chart);
    }
  }
  function bindSpec({ spec, aspectRatio }, rows, { params = {}, datasets = {} }, width) {
    return structuredClone({
      ...spec,
      width,
      height: aspectRatio ? Math.round(width * aspectRatio) : spec.height,
      datasets: { rows, ...datasets },
      params: Object.entries(params).map(([name, value]) => ({ name, value })),
      config: { ...CHARTS.config, font: getComputedStyle(document.body).fontFamily }
    });
  }
  function embedSpec(container, { autosize, ...spec }) {
    return vegaEmbed(container, spec, {
      actions: false,
      renderer: "svg",
      patch: (compiled) => ({ ...compiled, autosize })
    });
  }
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
  function handleClick({ getRoute, readout }, event, item) {
    const route = item?.datum && getRoute?.(item.datum);
    if (route && event.pointerType === "mouse") {
      location.hash = route;
      return;
    }
    const values = Object.entries(item?.tooltip ?? {}).map(([name, value]) => `${name}: ${value}`);
    readout.replaceChildren(values.join(" \xB7 "));
    if (route) readout.append(" \xB7 ", createElement("a", { href: route }, "Open"));
  }
  async function waitForCharts() {
    while (document.querySelector(".chart:empty")) await new Promise(requestAnimationFrame);
  }
  async function exportCharts(columns, title, subtitle) {
    await libraryPromise;
    const stacks = columns.map((column) => Object.entries(column).filter(([, rows]) => rows.length)).filter((stack) => stack.length);
    const resolve = { scale: { color: "independent" }, legend: { color: "independent" } };
    const hconcat = stacks.map((stack) => ({
      resolve,
      vconcat: stack.map(([name]) => {
        const {
          spec: { autosize: _, ...spec2 },
          title: text
        } = CHARTS.definitions[name];
        return {
          ...spec2,
          data: { name },
          width: CARD_CHART_WIDTH_PIXELS,
          height: stack.length > 1 ? STACKED_CHART_HEIGHT_PIXELS : spec2.height,
          title: { text, fontSize: 14, offset: 4 }
        };
      })
    }));
    const spec = {
      hconcat,
      spacing: 40,
      datasets: Object.fromEntries(stacks.flat()),
      config: CHARTS.config,
      autosize: "pad",
      resolve
    };
    await exportImage(structuredClone(spec), title, subtitle, "png");
  }
  async function exportImage(spec, title, subtitle, format) {
    const subtitleParts = [subtitle, METADATA.isSimulated && "Simulated data"].filter(Boolean);
    const { view, finalize } = await embedSpec(createElement("div"), {
      ...spec,
      title: { text: title, subtitle: subtitleParts.join(" \xB7 "), fontSize: 22, subtitleFontSize: 13 },
      padding: 16
    });
    const url = await view.toImageURL(format, format === "png" ? 2 : 1);
    downloadFile(formatFileName([title, subtitle], format), url);
    finalize();
  }

  // src/puckvalue/report/web/scripts/components/glossary.js
  function collectText(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const texts = /* @__PURE__ */ new Set();
    while (walker.nextNode()) texts.add(walker.currentNode.nodeValue);
    return [...texts].join("\n");
  }
  function selectEntries(entries, text) {
    const patterns = entries.map(({ pattern }) => new RegExp(`(?<!\\w)(${pattern})(?!\\w)`));
    const findEntries = (searchText) => entries.filter((_, index) => patterns[index].test(searchText));
    return findEntries([text, ...findEntries(text).map(({ definition }) => definition)].join("\n"));
  }
  function initializeGlossary(page, container, hasLineups2) {
    const updateGlossary = () => {
      const glossary = hasLineups2() ? METADATA.glossary : METADATA.glossaryWithoutLineups;
      const items = selectEntries(glossary, collectText(page)).map(
        ({ term, definition }) => createElement("div", {}, createElement("dt", {}, term), createElement("dd", {}, definition))
      );
      container.ariaBusy = null;
      container.hidden = !items.length;
      container.replaceChildren(
        createElement("h2", {}, "Terms on this page"),
        createElement("dl.glossary", {}, items)
      );
    };
    const scheduleUpdate = () => {
      if (container.ariaBusy) return;
      container.ariaBusy = "true";
      requestAnimationFrame(() => setTimeout(updateGlossary));
    };
    new MutationObserver(scheduleUpdate).observe(page, { childList: true, subtree: true });
  }

  // src/puckvalue/report/web/scripts/routes.js
  var QUERY_CHANGE_EVENT = "querychange";
  function formatRoute(page, query = {}) {
    const parameters = new URLSearchParams();
    for (const [name, value] of Object.entries(query))
      if (value != null && value !== "") parameters.set(name, String(value));
    return `#/${page}${parameters.size ? "?" : ""}${parameters}`;
  }
  function parseRoute(hash) {
    const [page, search] = hash.slice(2).split("?");
    return { page: page || "leaders", query: Object.fromEntries(new URLSearchParams(search)) };
  }
  function getCurrentRoute() {
    return parseRoute(location.hash);
  }
  function updateQueryParameters(changes) {
    const { page, query } = getCurrentRoute();
    history.replaceState(history.state, "", formatRoute(page, { ...query, ...changes }));
  }
  function createRouteGetter(page, season) {
    return ({ [`${page}_id`]: id }) => id == null ? null : formatRoute(page, { id, season: season.key });
  }

  // src/puckvalue/report/web/scripts/components/links.js
  function renderLink(page, query, ...content) {
    return createElement("a", { href: formatRoute(page, query) }, content);
  }
  function renderPlayerLink({ player_id, name }, season) {
    return name ? renderLink("player", { id: player_id, season: season.key }, name) : MISSING_VALUE;
  }
  function renderTeamLink(team, season) {
    return renderLink("team", { id: team, season: season.key }, team);
  }
  function renderTeamLinks(teams, season) {
    return teams.map((team, index) => [index > 0 && ", ", renderTeamLink(team, season)]);
  }
  function renderGameLink({ game_id, event_number }, season, content) {
    return renderLink("game", { id: game_id, season: season.key, play: event_number }, content);
  }
  function renderNotFound(entityName) {
    const link = renderLink("leaders", {}, "Go to the leaders.");
    return [renderPageHeader(`No such ${entityName}`, ["This report does not have it. ", link])];
  }
  function renderAnnualNotice({ regularSeasonKey }, contentName, message) {
    if (!regularSeasonKey) return renderNotice(message);
    const { page, query } = getCurrentRoute();
    const link = renderLink(page, { ...query, season: regularSeasonKey }, "the regular season");
    return createElement("p.notice", {}, `${contentName} are shown with `, link, ".");
  }

  // src/puckvalue/report/web/scripts/rows.js
  function filterRows(rows, criteria) {
    const entries = Object.entries(criteria);
    return rows.filter((row) => entries.every(([key, value]) => row[key] === value));
  }
  function indexRows(rows, key) {
    return new Map(rows.map((row) => [row[key], row]));
  }
  function getDistinctValues(rows, key) {
    return [...new Set(rows.map((row) => row[key]))];
  }
  function hasValues(rows, key) {
    return rows.some((row) => row[key] != null);
  }
  function sumColumn(rows, key) {
    return rows.reduce((total, row) => total + (row[key] ?? 0), 0);
  }
  function sortRows(rows, sort) {
    const key = sort.replace(/^-/, "");
    const direction = sort.startsWith("-") ? 1 : -1;
    return rows.toSorted(({ [key]: left }, { [key]: right }) => {
      if (left == null || right == null) return Number(left == null) - Number(right == null);
      return direction * (typeof left === "number" ? left - right : `${left}`.localeCompare(right));
    });
  }
  function rankRows(sortedRows, sort, isRanked) {
    const key = sort.replace(/^-/, "");
    let count = 0;
    let previous;
    return sortedRows.map((row) => {
      if (!isRanked(row) || key && row[key] == null) return { ...row, rank: null };
      count += 1;
      previous = {
        ...row,
        rank: key && previous && previous[key] === row[key] ? previous.rank : count
      };
      return previous;
    });
  }

  // src/puckvalue/report/web/scripts/player-filters.js
  function tokenize(text) {
    const normalized = text.normalize("NFKD").replace(/[\p{M}.'’]/gu, "").toLowerCase();
    return normalized.split(/[\s,-]+/).filter(Boolean);
  }
  function scoreToken(token, words) {
    if (token === words.at(-1)) return 4;
    if (words.includes(token)) return 3;
    if (words.some((word) => word.startsWith(token))) return 2;
    return Number(words.some((word) => word.includes(token)));
  }
  function filterByName(rows, searchText) {
    const tokens = tokenize(searchText);
    if (!tokens.length) return rows;
    const candidates = rows.map((row) => {
      const words = tokenize(row.name);
      const scores = tokens.map((token) => scoreToken(token, words));
      return { row, words, scores, total: scores.reduce((sum, score) => sum + score) };
    });
    const strictMatches = candidates.filter(({ scores }) => scores.every(Boolean));
    const matches = strictMatches.length ? strictMatches : candidates.filter(
      ({ words, scores }) => scores.includes(4) && tokens.every((token, i) => scores[i] || token[0] === words[0][0])
    );
    return matches.sort((left, right) => right.total - left.total).map(({ row }) => row);
  }
  function selectTeamPlayers({ players, team_splits }, team) {
    return players.filter((player) => player.teams.includes(team)).map((player) => ({
      ...player,
      ...team_splits.find((split) => split.player_id === player.player_id && split.team === team),
      teams: [team]
    }));
  }
  function filterLeaders(leaders, { name = "", team, position, handedness, minutes }) {
    const players = team ? selectTeamPlayers(leaders, team) : leaders.players;
    const hasMinimum = Boolean(minutes) && hasValues(players, "minutes");
    const statedMinutes = hasMinimum ? Number(minutes) || 0 : 0;
    const candidates = players.filter(
      (player) => (!position || [player.position, player.detailed_position, "all"].includes(position)) && (!handedness || player.handedness === handedness) && (player.minutes ?? 0) >= statedMinutes
    );
    const peers = candidates.filter((player) => position || player.position !== "G");
    const regulars = peers.filter((player) => player.is_regular && player.minutes != null);
    const minMinutes = hasMinimum || team || !regulars.length ? statedMinutes : Math.floor(Math.min(...regulars.map((row) => row.minutes)));
    const ranked = new Set(peers.filter((player) => (player.minutes ?? 0) >= minMinutes));
    const visible = name.trim() ? new Set(filterByName(candidates, name)) : ranked;
    return { ranked, visible, minMinutes };
  }

  // src/puckvalue/report/web/scripts/components/player-search.js
  var MAX_RESULT_COUNT = 8;
  function renderSearchResult({ player_id, team, name, detailed_position, teams, seasons }) {
    const currentKey = getCurrentRoute().query.season;
    const latestKey = seasons.findLast(
      (key) => !findSeason(key)?.regularSeasonKey
    );
    const season = seasons.includes(currentKey) ? currentKey : latestKey ?? seasons.at(-1);
    const details = team ? "Team" : [detailed_position, teams.join(", ")].filter(Boolean).join(" \xB7 ");
    const link = renderLink(
      team ? "team" : "player",
      { id: team ?? player_id, season },
      team ?? name,
      createElement("small", {}, details)
    );
    return createElement("li", {}, link);
  }
  function initializePlayerSearch() {
    const container = requireElement("player-search");
    const input = (
      /** @type {HTMLInputElement} */
      requireElement("search-input")
    );
    const resultList = requireElement("search-results");
    const updateResults = async () => {
      const { players, teams } = await loadBundle("directory");
      const matches = filterByName([...teams, ...players], input.value).slice(0, MAX_RESULT_COUNT);
      resultList.replaceChildren(...matches.map(renderSearchResult));
      if (!matches.length) resultList.append(createElement("li.no-results", {}, "Nothing found"));
      resultList.hidden = !input.value.trim();
    };
    const clearSearch = () => {
      input.value = "";
      resultList.hidden = true;
    };
    input.oninput = updateResults;
    resultList.onclick = clearSearch;
    resultList.onmousedown = (event) => event.preventDefault();
    container.addEventListener("focusout", ({ relatedTarget }) => {
      if (!container.contains(
        /** @type {Node | null} */
        relatedTarget
      )) clearSearch();
    });
    container.onkeydown = async (event) => {
      const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (offset) {
        event.preventDefault();
        const focusTargets = [input, ...resultList.querySelectorAll("a")];
        focusTargets[focusTargets.indexOf(
          /** @type {HTMLAnchorElement} */
          event.target
        ) + offset]?.focus();
      } else if (event.key === "Escape") {
        input.focus();
        clearSearch();
      } else if (event.key === "Enter" && event.target === input && input.value.trim()) {
        await updateResults();
        resultList.querySelector("a")?.click();
      }
    };
  }

  // src/puckvalue/report/web/scripts/components/columns.js
  var formatImpact = createSignedFormatter(IMPACT_DIGITS);
  var POSITION_COLUMN = createTextColumn(
    "position",
    "Pos",
    (row) => row.detailed_position ?? row.position ?? MISSING_VALUE
  );
  var GAMES_COLUMN = createNumberColumn("games_played", "Games");
  var ICE_TIME_COLUMN = createNumberColumn("toi_seconds", "Minutes", formatMinutes);
  var SCORING_COLUMNS = [
    createNumberColumn("goals", "Goals"),
    createNumberColumn("assists", "Assists")
  ];
  var RATING_COLUMN = createNumberColumn("rating", "Rating", formatRating, "goals per 60");
  var GOALIE_COLUMNS = [
    createNumberColumn("shots_faced", "Shots", formatInteger, "faced"),
    createNumberColumn("goals_against", "Goals", formatInteger, "against")
  ];
  var SAVE_PERCENTAGE_COLUMN = createNumberColumn(
    "save_percentage",
    "SV%",
    createPercentFormatter(1)
  );
  var LINE_COLUMNS = [
    ICE_TIME_COLUMN,
    createNumberColumn("goal_diff", "Goals", formatSignedInteger, "for \u2212 against"),
    createNumberColumn("attempt_diff", "Attempts", formatSignedInteger, "for \u2212 against")
  ];
  function createTextColumn(key, label, renderCell) {
    renderCell ??= (row) => row[key] ?? MISSING_VALUE;
    return { key, label, renderCell, textClass: "text" };
  }
  function createNumberColumn(key, label, format = formatInteger, unit) {
    return { key, label, unit, renderCell: (row) => format(row[key]) };
  }
  function createIntervalColumn(key, label, rows, format, unit, boundKeys = ["low", "high"]) {
    const [lowKey, highKey] = boundKeys;
    const axisMin = rows.reduce((bound, row) => Math.min(bound, row[lowKey]), 0);
    const axisMax = rows.reduce((bound, row) => Math.max(bound, row[highKey]), 0);
    const formatOffset = (value) => `${100 * (value - axisMin) / (axisMax - axisMin)}%`;
    const renderCell = ({ [key]: value, [lowKey]: low, [highKey]: high }) => {
      if (value == null || low == null) return format(value);
      const style = `--zero:${formatOffset(0)};--low:${formatOffset(low)};--value:${formatOffset(value)};--high:${formatOffset(high)}`;
      const plot = createElement(value < 0 ? "span.interval.negative" : "span.interval", { style });
      const bounds = createElement("small", {}, `${format(low)} to ${format(high)}`);
      return createElement("span.estimate", {}, createElement("b", {}, format(value)), plot, bounds);
    };
    return { key, label, unit, renderCell };
  }
  function createWarColumn(rows) {
    const unit = hasValues(rows, "war_lower") ? "wins, 80% interval" : "wins";
    return createIntervalColumn("war", "WAR", rows, formatSignedTotal, unit, [
      "war_lower",
      "war_upper"
    ]);
  }
  function getHeadlineMetric(rows) {
    return hasValues(rows, METADATA.headlineMetric) ? METADATA.headlineMetric : "direct";
  }
  function createSeasonColumns(rows, season) {
    const hasGoalies = rows.some((row) => row.position === "G");
    const hasSkaters = rows.some((row) => row.position !== "G");
    const headlineMetric = getHeadlineMetric(rows);
    const formatTotal = createSignedFormatter(IMPACT_DIGITS - 1);
    const components = Object.entries(METADATA.warComponents).filter(
      ([key]) => hasSkaters && (hasGoalies || key !== "goaltending")
    );
    const columns = [
      createTextColumn("teams", "Team", (row) => renderTeamLinks(row.teams, season)),
      POSITION_COLUMN,
      GAMES_COLUMN,
      createWarColumn(rows),
      headlineMetric === "rating" ? createIntervalColumn("rating", "Rating", rows, formatRating, "goals per 60, 80% interval") : RATING_COLUMN,
      ...components.map(([key, label]) => createNumberColumn(key, label, formatSignedTotal, "goals")),
      createNumberColumn("minutes", "Minutes"),
      ...hasSkaters ? [
        ...SCORING_COLUMNS,
        createNumberColumn("points_per_60", "Points", createDecimalFormatter(2), "per 60"),
        createNumberColumn("expected_goals", "xG", createDecimalFormatter(1)),
        ...createOnIceColumns("5v5")
      ] : [
        createNumberColumn("starts", "Starts"),
        ...GOALIE_COLUMNS,
        SAVE_PERCENTAGE_COLUMN,
        createGoalsSavedColumn(formatTotal)
      ],
      ...["direct", "net", "collective"].flatMap((metric) => [
        createImpactColumn(metric, formatTotal),
        createImpactColumn(`${metric}_per_hour`)
      ]),
      createTextColumn("handedness", "Hand")
    ];
    return [
      createPlayerColumn(season),
      ...columns.filter(({ key }) => key === headlineMetric),
      ...columns.filter(({ key }) => key !== headlineMetric)
    ];
  }
  function createOnIceColumns(strength) {
    const rateUnit = [strength, "per 60"].filter(Boolean).join(", ");
    return [
      createNumberColumn("cf_percentage", "CF%", createDecimalFormatter(1), strength),
      createNumberColumn("xgf_percentage", "xGF%", createDecimalFormatter(1), strength),
      createNumberColumn("gf_percentage", "GF%", createDecimalFormatter(1), strength),
      createNumberColumn("xgf_per_60", "xGF", createDecimalFormatter(2), rateUnit),
      createNumberColumn("xga_per_60", "xGA", createDecimalFormatter(2), rateUnit)
    ];
  }
  function createTeamColumn(season) {
    return createTextColumn("team", "Team", (row) => renderTeamLink(row.team, season));
  }
  function createGoalsSavedColumn(format = formatImpact) {
    return createNumberColumn("goals_saved", "GSAx", format, METADATA.unit);
  }
  function createPlayerColumn(season) {
    return {
      key: "name",
      label: "Player",
      textClass: "name",
      renderCell: (row) => renderPlayerLink(row, season)
    };
  }
  function getMetricUnit(metric) {
    return METADATA.unit + (metric.endsWith("_per_hour") ? " per 60" : "");
  }
  function createImpactColumn(metric, format = formatImpact) {
    const label = METADATA.metrics[metric.replace("_per_hour", "")];
    return createNumberColumn(metric, label, format, getMetricUnit(metric));
  }
  function createForecastColumns(rows) {
    return [
      createIntervalColumn(
        "forecast",
        "Per game",
        rows,
        formatImpact,
        `${METADATA.unit}, 80% interval`
      ),
      createNumberColumn("total", "Total", formatImpact, METADATA.unit)
    ];
  }

  // src/puckvalue/report/web/scripts/components/controls.js
  function dispatchQueryChange() {
    dispatchEvent(new Event(QUERY_CHANGE_EVENT));
  }
  function createInputHandler(onChange) {
    return ({ target }) => {
      updateQueryParameters({ [target.id]: target.value });
      onChange();
    };
  }
  function renderField(label, control) {
    return createElement("label", {}, createElement("span", {}, label), control);
  }
  function renderSelect(label, parameterName, options, selectedValue, onChange = dispatchQueryChange) {
    const optionElements = options.map(
      ([value, text]) => createElement("option", { value, selected: value === selectedValue }, text)
    );
    const onchange = createInputHandler(onChange);
    return renderField(
      label,
      createElement("select", { id: parameterName, onchange }, optionElements)
    );
  }
  function renderSeasonSelect(season, seasons = METADATA.seasons) {
    return renderSelect(
      "Season",
      "season",
      seasons.map(({ key, label }) => [key, label]),
      season.key
    );
  }
  function createOptions(values, emptyLabel) {
    const options = values.map((value) => [value, value]);
    return emptyLabel ? [["", emptyLabel], ...options] : options;
  }
  function resolveOption(options, requestedValue) {
    return (options.find(([value]) => value === requestedValue) ?? options[0])?.[0];
  }
  function renderInput(label, attributes, onChange) {
    return renderField(
      label,
      createElement("input", { ...attributes, oninput: createInputHandler(onChange) })
    );
  }
  function renderFilters(...controls) {
    return createElement("div.controls.filters", {}, controls);
  }

  // src/puckvalue/report/web/scripts/components/column-pager.js
  function paginateColumns(widths, availableWidth) {
    const pages = [[]];
    let usedWidth = widths[0];
    for (let index = 1; index < widths.length; index++) {
      if (usedWidth + widths[index] > availableWidth && pages[pages.length - 1].length) {
        pages.push([]);
        usedWidth = widths[0];
      }
      pages[pages.length - 1].push(index);
      usedWidth += widths[index];
    }
    return pages;
  }
  function createColumnPager(table, anchorIndex, onPageChange) {
    let pages = [];
    const findPageIndex = () => Math.max(
      0,
      pages.findIndex((page) => page.includes(anchorIndex))
    );
    const renderButton = (offset, label, text) => {
      const onclick = () => {
        anchorIndex = pages[(findPageIndex() + offset + pages.length) % pages.length][0];
        onPageChange(anchorIndex);
        updateLayout();
      };
      return createElement("button", { onclick, "aria-label": label }, text);
    };
    const status = createElement("span");
    const controls = createElement(
      "div.column-pager",
      { hidden: true },
      status,
      renderButton(-1, "Previous columns", "\u2039"),
      renderButton(1, "More columns", "More columns \u203A")
    );
    const widthProbe = createElement("div");
    function showColumns(isVisible) {
      for (const row of table.rows)
        for (const cell of row.cells) cell.hidden = !isVisible(cell.cellIndex);
    }
    function updateLayout() {
      if (!widthProbe.clientWidth) return;
      showColumns(() => true);
      table.style.width = "min-content";
      const widths = [...table.rows[0].cells].map((cell) => cell.getBoundingClientRect().width);
      table.style.width = "";
      pages = paginateColumns(widths, widthProbe.clientWidth);
      const pageIndex = findPageIndex();
      showColumns((index) => index === 0 || pages[pageIndex].includes(index));
      controls.hidden = pages.length === 1;
      status.textContent = `${pageIndex + 1} of ${pages.length}`;
    }
    table.style.width = "min-content";
    new ResizeObserver(updateLayout).observe(widthProbe);
    return { controls, widthProbe, updateLayout };
  }

  // src/puckvalue/report/web/scripts/components/table.js
  var DEFAULT_ROW_LIMIT = 50;
  var ROW_LIMIT_GROWTH_FACTOR = 4;
  function renderTable(label, rows, columns, options = {}) {
    const { query, isRanked, isSortable = true, isVisible = () => true } = options;
    const visibleRows = rows.filter(isVisible);
    const visibleColumns = columns.filter(
      ({ key }) => !visibleRows.length || hasValues(visibleRows, key)
    );
    const findSortIndex = (sort2) => visibleColumns.findIndex(({ key }) => key === sort2?.replace(/^-/, ""));
    const requestedSort = query ? query.sort : readViewState(`${label}/sort`, "");
    let sort = [requestedSort, options.sort].find((candidate) => findSortIndex(candidate) >= 0) ?? "";
    let rowLimit = readViewState(`${label}/rowLimit`, options.rowLimit ?? DEFAULT_ROW_LIMIT);
    const table = (
      /** @type {HTMLTableElement} */
      createElement("table")
    );
    const showMoreButton = createElement("button.show-more", { onclick: showMoreRows });
    const pager = createColumnPager(
      table,
      readViewState(`${label}/column`, sort === requestedSort ? findSortIndex(sort) : 1),
      (columnIndex) => writeViewState(`${label}/column`, columnIndex)
    );
    function getOrderedRows() {
      const sortedRows = sort ? sortRows(rows, sort) : rows;
      const rankedRows = isRanked ? rankRows(sortedRows, sort, isRanked) : sortedRows;
      return rankedRows.filter((_, index) => isVisible(sortedRows[index]));
    }
    function toggleSort(columnIndex) {
      const { key, textClass } = visibleColumns[columnIndex];
      const [initialSort, reversedSort] = textClass ? [`-${key}`, key] : [key, `-${key}`];
      sort = sort === initialSort ? reversedSort : initialSort;
      if (query) updateQueryParameters({ sort });
      else writeViewState(`${label}/sort`, sort);
      updateTable();
      table.querySelectorAll("button")[columnIndex].focus();
    }
    function showMoreRows() {
      const firstNewIndex = rowLimit;
      rowLimit *= ROW_LIMIT_GROWTH_FACTOR;
      writeViewState(`${label}/rowLimit`, rowLimit);
      updateTable();
      table.tBodies[0].rows[firstNewIndex].querySelector("a")?.focus({ preventScroll: true });
    }
    function updateTable() {
      const headerCells = visibleColumns.map(
        (column, index) => renderHeaderCell(column, sort, isSortable ? () => toggleSort(index) : null)
      );
      const bodyRows = getOrderedRows().slice(0, rowLimit).map((row) => renderRow(row, visibleColumns, { ...options, sort }));
      table.replaceChildren(
        createElement("thead", {}, createElement("tr", {}, headerCells)),
        createElement("tbody", {}, bodyRows)
      );
      const remainingCount = visibleRows.length - rowLimit;
      showMoreButton.hidden = remainingCount <= 0;
      showMoreButton.textContent = remainingCount > 0 ? `Show more (${formatInteger(remainingCount)} left)` : "";
      pager.updateLayout();
    }
    updateTable();
    return createElement(
      "div.table",
      { role: "region", "aria-label": label },
      pager.widthProbe,
      createElement(
        "div.table-toolbar",
        {},
        options.summary && createElement("p.row-count", { role: "status" }, options.summary),
        options.csv && renderCsvButton(label, options.csv, getOrderedRows),
        pager.controls
      ),
      table,
      !visibleRows.length && renderNotice("Nothing matches."),
      showMoreButton
    );
  }
  function renderCsvButton(label, { season, filters }, getRows) {
    const onclick = () => {
      const flags = METADATA.isSimulated ? { is_simulated: true } : {};
      const rows = getRows().map((row) => ({ rank: null, season: season.label, ...row, ...flags }));
      const keys = Object.keys(rows[0] ?? {}).filter((key) => hasValues(rows, key));
      const url = URL.createObjectURL(new Blob([encodeCsv(rows, keys)], { type: "text/csv" }));
      downloadFile(formatFileName([label, season.label, ...filters], "csv"), url);
    };
    return createElement("button", { id: "csv", onclick }, "Download CSV");
  }
  function renderTablePanel(title, rows, columns, { caption, ...options } = {}) {
    return renderPanel(
      title,
      renderTable(title, rows, columns, options),
      caption && renderCaption(caption)
    );
  }
  function renderHeaderCell({ key, label, unit, textClass }, sort, onclick) {
    const direction = sort === key && "descending" || sort === `-${key}` && "ascending";
    return createElement(
      "th",
      { scope: "col", class: textClass, "aria-sort": direction },
      createElement(
        onclick ? "button" : "div",
        { onclick },
        createElement("span", {}, label),
        unit && createElement("small", {}, unit)
      )
    );
  }
  function renderRow(row, columns, { sort, isRanked, isHighlighted }) {
    const cells = columns.map(({ key, textClass, renderCell }, columnIndex) => {
      const classNames = [textClass, (sort === key || sort === `-${key}`) && "sorted"];
      return createElement(
        "td",
        { class: classNames.filter(Boolean).join(" ") },
        isRanked && columnIndex === 0 && createElement("span.rank", {}, row.rank),
        renderCell(row)
      );
    });
    return createElement("tr", { class: isHighlighted?.(row) && "highlighted" }, cells);
  }

  // src/puckvalue/report/web/scripts/pages/actions.js
  async function renderActionsPage(query, season) {
    const tables = await loadBundle(`${season.key}-actions`);
    const pageTitle = `Actions, ${season.label}`;
    if (!tables.impacts.length)
      return [
        renderPageHeader(pageTitle, "", renderSeasonSelect(season)),
        renderNotice(MISSING_DATA_MESSAGES.actions)
      ];
    const actionOptions = createOptions(getDistinctValues(tables.impacts, "action").sort());
    const action = resolveOption(actionOptions, query.action ?? "Shot");
    const subtitle = season.label;
    const rinkCells = filterRows(tables.impact_cells, { action });
    const contextCharts = ["zone", "strength", "score", "period"].map((by) => {
      const rows = filterRows(tables.impacts_in_context, { action, by });
      return rows.length > 0 && renderChart("impacts_in_context", rows, { title: `${action}, by ${by}`, subtitle });
    });
    const renderTransitionChart = (isSameTeam, title) => renderChart("next_actions", filterRows(tables.next_actions, { is_same_team: isSameTeam }), {
      title,
      subtitle
    });
    return [
      renderPageHeader(
        pageTitle,
        "The impact of each kind of play. A goal counts here as the chance that it came from.",
        renderSeasonSelect(season)
      ),
      renderChart("impacts", tables.impacts, { subtitle }),
      renderZoneByStrength(tables.zone_by_strength, query, season),
      renderSection(
        "One action, in context",
        renderFilters(renderSelect("Action", "action", actionOptions, action)),
        rinkCells.length ? createElement(
          "div.narrow",
          {},
          renderChart("impact_map", rinkCells, { title: `${action}, across the rink`, subtitle })
        ) : renderNotice(
          tables.impact_cells.length ? "Too few of these have coordinates for a map." : "A map needs rink coordinates, and several actions at each spot."
        ),
        renderGrid(contextCharts)
      ),
      renderSection(
        "What tends to follow what",
        renderGrid(
          renderTransitionChart(true, "Next, by the same team"),
          renderTransitionChart(false, "Next, by the other team")
        )
      )
    ];
  }
  function renderZoneByStrength(rows, query, season) {
    const actionOptions = createOptions(getDistinctValues(rows, "action"), "All actions");
    const action = resolveOption(actionOptions, query.table_action);
    const formatMeanImpact = createSignedFormatter(4);
    const zoneColumns = ["offensive", "neutral", "defensive", "all"].map((zone) => ({
      key: `${zone}_impact`,
      label: zone === "all" ? "All zones" : `${formatLabel(zone)} zone`,
      unit: METADATA.unit,
      renderCell: (row) => [
        formatMeanImpact(row[`${zone}_impact`]),
        createElement("small.cell-detail", {}, formatCount(row[`${zone}_count`], "play"))
      ]
    }));
    const actionColumn = createTextColumn("action", "Action", (row) => [
      row.action,
      createElement("small.cell-detail", {}, row.strength)
    ]);
    return renderSection(
      "By zone and strength",
      renderFilters(renderSelect("Action", "table_action", actionOptions, action)),
      renderPanel(
        null,
        renderTable(
          "Actions by zone and strength",
          action ? filterRows(rows, { action }) : rows,
          [actionColumn, ...zoneColumns],
          {
            rowLimit: 12,
            csv: { season, filters: [action] }
          }
        ),
        renderCaption(
          "Mean impact for the acting team, which for a faceoff is its winner. A mean of few plays is mostly noise."
        )
      )
    );
  }

  // src/puckvalue/report/web/scripts/game-range.js
  var KEY_COLUMNS = ["player_id", "date", "team"];
  var IDENTITY_COLUMNS = [
    "player_id",
    "name",
    "position",
    "detailed_position",
    "handedness",
    "is_regular"
  ];
  function hasGameRange({ from, to, last }) {
    return Boolean(from || to || Number(last) >= 1);
  }
  function sumGameRange(players, games, { from, to, last, team }, ratios) {
    const gamesByPlayer = new Map(players.map(({ player_id }) => [player_id, []]));
    for (const game of games)
      if ((!from || game.date >= from) && (!to || game.date <= to) && (!team || game.team === team))
        gamesByPlayer.get(game.player_id)?.push(game);
    const gameLimit = Number(last) >= 1 ? Number(last) : Infinity;
    return players.flatMap((player) => {
      const rows = gamesByPlayer.get(player.player_id)?.slice(-gameLimit) ?? [];
      if (!rows.length) return [];
      const totals = Object.fromEntries(IDENTITY_COLUMNS.map((key) => [key, player[key]]));
      totals.teams = [...new Set(rows.map((row) => row.team))];
      for (const key of Object.keys(rows[0]).filter((key2) => !KEY_COLUMNS.includes(key2)))
        totals[key] = rows.some((row) => row[key] != null) ? roundSum(sumColumn(rows, key)) : null;
      for (const [key, [scale, numerator, denominators]] of Object.entries(ratios)) {
        const denominator = denominators.reduce((sum, name) => sum + totals[name], 0);
        const isDefined = denominator > 0 && totals[numerator] != null;
        totals[key] = isDefined ? scale * totals[numerator] / denominator : null;
      }
      return [totals];
    });
  }
  function roundSum(sum) {
    return Number(sum.toFixed(6));
  }

  // src/puckvalue/report/web/scripts/components/range-filters.js
  function renderDateInputs({ from, to }, { dateRange }, onChange) {
    const limits = { type: "date", ...dateRange };
    return dateRange.min && [
      renderInput("From", { ...limits, id: "from", value: from }, onChange),
      renderInput("To", { ...limits, id: "to", value: to }, onChange)
    ];
  }
  function renderRangeInputs(query, season, onChange) {
    const attributes = { id: "last", type: "number", min: 1, placeholder: "All", value: query.last };
    return season.isDetailed && [
      renderDateInputs(query, season, onChange),
      renderInput("Last games", attributes, onChange)
    ];
  }
  async function loadLeaders(query, season) {
    const leaders = await loadBundle(`${season.key}-leaders`);
    if (!season.isDetailed || !hasGameRange(query) || !leaders.players.length) return leaders;
    const { games } = await loadBundle(`${season.key}-appearances`);
    return { players: sumGameRange(leaders.players, games, query, METADATA.ratios), team_splits: [] };
  }
  function describeGameRange({ from, to, last }, { isDetailed }) {
    const describeDate = (preposition, date = "") => Boolean(date) && `${preposition} ${Number.isNaN(Date.parse(date)) ? date : formatDate(date)}`;
    const parts = [
      Number(last) >= 1 && `last ${formatCount(Math.floor(Number(last)), "game")}`,
      describeDate("from", from),
      describeDate("to", to)
    ];
    return isDetailed ? parts.filter(Boolean).join(" ") : "";
  }

  // src/puckvalue/report/web/scripts/pages/compare.js
  async function renderComparePage(query, season) {
    const [leaders, { percentiles }] = await Promise.all([
      loadBundle(`${season.key}-leaders`),
      loadBundle(`${season.key}-cards`)
    ]);
    const playerIds = [...new Set(query.ids?.split(",").filter(Boolean).map(Number))];
    const selectPlayers = (rows) => playerIds.flatMap((player_id) => filterRows(rows, { player_id }));
    const players = selectPlayers(leaders.players);
    const results = createElement("div.panel.comparison");
    const showPlayers = (ids) => {
      location.hash = formatRoute("compare", {
        ...getCurrentRoute().query,
        add: null,
        ids: ids.join(",")
      });
    };
    const updateResults = async () => {
      const hash = location.hash;
      const { from, to, last } = getCurrentRoute().query;
      const rows = selectPlayers((await loadLeaders({ from, to, last }, season)).players);
      if (hash !== location.hash) return;
      const range = describeGameRange({ from, to, last }, season);
      const absentCount = playerIds.length - rows.length;
      const content = [
        createElement("h3", {}, [season.label, range].filter(Boolean).join(", ")),
        absentCount > 0 && renderNotice(`These games have nothing for ${absentCount} of the chosen players.`),
        rows.length > 0 && renderComparison(rows, season),
        playerIds.length < 2 && renderNotice("Add players to see them side by side.")
      ];
      results.replaceChildren(...flattenContent(content));
    };
    await updateResults();
    const options = sortRows(leaders.players, "-name").filter((player) => !playerIds.includes(player.player_id)).map(({ player_id, name, teams }) => [String(player_id), `${name}, ${teams.join("/")}`]);
    const addSelectedPlayer = () => showPlayers([...playerIds, Number(getCurrentRoute().query.add)]);
    return [
      renderPageHeader(
        "Compare players",
        "Side by side, over the season, some dates or the last few games."
      ),
      renderFilters(
        renderSelect("Add a player", "add", [["", "Choose"], ...options], "", addSelectedPlayer),
        renderSeasonSelect(season),
        renderRangeInputs(query, season, updateResults)
      ),
      createElement(
        "div.controls",
        {},
        players.map(
          ({ player_id, name }) => createElement(
            "button",
            {
              "aria-label": `Remove ${name}`,
              onclick: () => showPlayers(playerIds.filter((id) => id !== player_id))
            },
            `${name} \xD7`
          )
        )
      ),
      results,
      renderGrid(
        players.map(({ player_id, name }) => {
          const rows = filterRows(percentiles, { player_id });
          return rows.length > 0 && renderChart("card", rows, { title: `${name}, whole season`, subtitle: season.label });
        })
      )
    ];
  }
  function renderComparison(players, season) {
    const groups = [players, filterRows(players, { position: "G" })];
    const measures = groups.flatMap(
      (group) => group.length ? createSeasonColumns(group, season) : []
    );
    const rows = measures.filter(({ key }, index) => measures.findIndex((measure) => measure.key === key) === index).filter(({ key }) => key !== "name" && hasValues(players, key)).map((measure) => ({ measure }));
    const columns = [
      createTextColumn("measure", "Measure", ({ measure }) => [
        measure.label,
        createElement("small.cell-detail", {}, measure.unit)
      ]),
      ...players.map(
        (player) => createTextColumn("measure", player.name, ({ measure }) => measure.renderCell(player))
      )
    ];
    return renderTable("Comparison", rows, columns, { isSortable: false });
  }

  // src/puckvalue/report/web/scripts/pages/evaluation.js
  var TARGET_TITLES = {
    next_goal: "Who scores next?",
    shot: "Will this shot go in?",
    win: "Who wins?"
  };
  var PREDICTOR_LABELS = {
    lineup_test: "Line-up test",
    home_ice: "Home ice only",
    odds: "Betting odds",
    daily_on_games_with_odds: "Daily, on the games with odds"
  };
  var formatScore = createDecimalFormatter(3);
  var SCORE_COLUMNS = [
    createTextColumn("model", "Model"),
    createNumberColumn("log_loss", "Log loss", formatScore, "lower is better"),
    createNumberColumn("who_scores_log_loss", "Given a goal", formatScore, "lower is better"),
    createNumberColumn("auc", "AUC", formatScore, "higher is better"),
    createNumberColumn("goals_per_expected", "Goals per xG", formatScore, "1 is best"),
    createNumberColumn("brier", "Brier score", formatScore, "lower is better")
  ];
  async function renderEvaluationPage() {
    const evaluation = await loadBundle("diagnostics");
    const targets = getDistinctValues(evaluation.model_scores, "question");
    const scoredSeasons = describeScoredSeasons(evaluation.game_scores);
    const renderCorrelationChart = (rows, title) => renderChart("correlations", filterRows(rows, { group: "skaters" }), {
      title,
      subtitle: scoredSeasons
    });
    return [
      renderPageHeader("Can I trust it?", [
        describeHoldout(evaluation),
        "Rivals are simpler methods to beat; each is defined at the foot of the page."
      ]),
      renderSection(
        "The models, on unseen games",
        targets.length ? createElement(
          "div.grid.three-columns",
          {},
          targets.map((target) => renderTargetScores(evaluation, target))
        ) : renderNotice(MISSING_DATA_MESSAGES.evaluation)
      ),
      evaluation.game_scores.length > 0 && renderSection("Games and seasons, predicted", renderGameScores(evaluation)),
      renderSection(
        "The players' measures, a season later",
        evaluation.repeatability.length > 0 && renderCaption(
          "Each measure is taken in one season and checked in the next",
          scoredSeasons && `: ${scoredSeasons}`,
          "."
        ),
        evaluation.repeatability.length ? renderGrid(
          renderCorrelationChart(
            evaluation.prediction,
            "Which predict on-ice goal difference at equal strength?"
          ),
          renderCorrelationChart(evaluation.repeatability, "Which repeat?")
        ) : renderNotice(
          targets.length ? "This needs two seasons in a row, with the players on the ice." : MISSING_DATA_MESSAGES.evaluation
        )
      ),
      METADATA.seasons.some(({ hasSalaries }) => hasSalaries) && renderSection("The verdicts, a season later", renderVerdictScores(evaluation)),
      renderSection("Problems in the data", renderProblems(evaluation.problems))
    ];
  }
  function describeHoldout({ model_scores, game_scores, score_coverage }) {
    if (!model_scores.length) return "";
    const seasons = describeScoredSeasons(game_scores);
    const hasEarlierSeason = game_scores.some(({ predictor }) => predictor === "preseason");
    const [coverage] = filterRows(score_coverage, { table: "model_scores" });
    return [
      !seasons && "Models are fitted on earlier games and scored on later ones. ",
      seasons && hasEarlierSeason && `The scores are for ${seasons}, by models fitted only on earlier games. `,
      seasons && !hasEarlierSeason && `The action models are fitted on the first two thirds of ${seasons} and scored on the rest. `,
      coverage && [
        `They were computed from ${formatCount(coverage.game_count, "game")}`,
        coverage.first_date && `, ${formatDate(coverage.first_date)} to ${formatDate(coverage.last_date)}`,
        coverage.game_count !== METADATA.gameCount && `; the run now has ${formatInteger(METADATA.gameCount)}`,
        ". "
      ]
    ];
  }
  function describeScoredSeasons(gameScores) {
    const years = getDistinctValues(gameScores, "season").filter((year) => year != null);
    return new Intl.ListFormat("en-GB").format(years.sort().map(formatSeason));
  }
  function renderGameScores({ game_scores, season_scores, playoff_calibration }) {
    const predictorColumn = createTextColumn(
      "predictor",
      "Prediction",
      (row) => PREDICTOR_LABELS[row.predictor] ?? formatLabel(row.predictor)
    );
    const gameColumns = [
      { ...predictorColumn, textClass: (
        /** @type {const} */
        "name"
      ) },
      createNumberColumn("log_loss", "Log loss", createDecimalFormatter(4), "lower is better"),
      createNumberColumn("brier", "Brier score", createDecimalFormatter(4), "lower is better"),
      createNumberColumn(
        "calibration_slope",
        "Calibration slope",
        createDecimalFormatter(2),
        "1 is best"
      ),
      createNumberColumn("rating_slope", "Rating slope", createDecimalFormatter(2), "1 is best"),
      createNumberColumn("count", "Games")
    ];
    const seasonScores = game_scores.filter(({ season }) => season != null);
    const seasonColumn = createTextColumn("season", "Season", (row) => formatSeason(row.season));
    const pointsColumns = [
      createTextColumn(
        "lineups",
        "Line-ups",
        (row) => row.lineups === "recent" ? "Last season's" : formatLabel(row.lineups)
      ),
      createNumberColumn(
        "mean_absolute_error",
        "MAE",
        createDecimalFormatter(1),
        "points per 82 games"
      ),
      createNumberColumn("coverage", "Coverage", formatPercent, "of the 80% interval"),
      createNumberColumn("count", "Teams")
    ];
    const playoffColumns = [
      createTextColumn(
        "season_fraction",
        "Season played",
        (row) => formatPercent(row.season_fraction)
      ),
      createNumberColumn("predicted", "Playoff odds", formatPercent, "mean"),
      createNumberColumn("observed", "Qualified", formatPercent),
      createNumberColumn("count", "Teams")
    ];
    return [
      renderTablePanel(
        "Who wins, before the game?",
        filterRows(game_scores, { season: null }),
        gameColumns,
        {
          caption: `Regular-season games of ${describeScoredSeasons(game_scores)}. A coin toss has a log loss of 0.6931.`
        }
      ),
      getDistinctValues(seasonScores, "season").length > 1 && renderCollapsedPanel(
        "By season",
        renderTable("By season", seasonScores, [seasonColumn, ...gameColumns], { sort: "season" })
      ),
      renderGrid(
        season_scores.length > 0 && renderTablePanel("Final points, before the season", season_scores, pointsColumns),
        playoff_calibration.length > 0 && renderTablePanel("Do the playoff odds hold?", playoff_calibration, playoffColumns, {
          caption: "Teams are grouped by their odds. The share that qualified should be near them."
        })
      )
    ];
  }
  function renderTargetScores({ model_scores, calibration }, target) {
    const scores = filterRows(model_scores, { question: target });
    const rows = getDistinctValues(scores, "model").reverse().map((model) => ({
      model: formatLabel(model),
      ...Object.fromEntries(filterRows(scores, { model }).map((row) => [row.measure, row.value]))
    }));
    const title = TARGET_TITLES[target];
    return createElement(
      "div.stack",
      {},
      renderChart("calibration", filterRows(calibration, { question: target }), { title }),
      renderPanel(
        null,
        renderTable(title, rows, SCORE_COLUMNS),
        renderCaption(`Scored on ${formatCount(scores[0].count, "play")}.`)
      )
    );
  }
  function renderVerdictScores({ market_scores, track_record }) {
    if (!market_scores.length && !track_record.length)
      return renderNotice(
        "This needs two seasons in a row, with salaries. Then run `puckvalue evaluate`."
      );
    const [forecasts, fits] = [true, false].map(
      (is_forecast) => filterRows(market_scores, { is_forecast })
    );
    const marketColumns = [
      createTextColumn("model", "Model", (row) => formatLabel(row.model)),
      createNumberColumn("contracts", "Contracts"),
      createNumberColumn("correlation", "Correlation", createDecimalFormatter(2)),
      createNumberColumn("mean_error_dollars", "Mean error", formatDollars),
      createNumberColumn("coverage", "Coverage", formatPercent, "of the 80% interval")
    ];
    return [
      track_record.length > 0 && [
        renderGrid(
          getDistinctValues(track_record, "outcome").map(
            (outcome) => renderOutcomePanel(outcome, filterRows(track_record, { outcome }))
          )
        ),
        renderCaption(
          "Skaters are compared within a salary band, in the season after the verdict. Right of the line, the hires did better."
        )
      ],
      forecasts.length > 0 && renderTablePanel("How well are new contracts predicted?", forecasts, marketColumns, {
        caption: "These know nothing of the other contracts signed that summer."
      }),
      fits.length > 0 && renderTablePanel("How well are they explained afterwards?", fits, marketColumns, {
        caption: "These are not forecasts: each is fitted to the other contracts signed in the same summer."
      })
    ];
  }
  function renderOutcomePanel(outcome, rows) {
    return renderTablePanel(
      formatLabel(
        outcome.replace("goal_diff", "on-ice goal difference").replace("per_hour", "per 60")
      ),
      rows,
      [
        createTextColumn("rule", "Judged by", (row) => formatLabel(row.rule)),
        createIntervalColumn(
          "hire_minus_release",
          "Hires less releases",
          rows,
          createSignedFormatter(2),
          "95% interval"
        ),
        {
          key: "hires",
          label: "Players",
          unit: "of each",
          renderCell: (row) => `${row.hires}, ${row.releases}`
        }
      ]
    );
  }
  function renderProblems(problems) {
    if (!problems.length)
      return createElement("p.callout", {}, "Nothing had to be repaired or skipped.");
    const tiles = getDistinctValues(problems, "kind").map((kind) => [
      formatLabel(kind),
      formatInteger(filterRows(problems, { kind }).length),
      "repaired or skipped"
    ]);
    const columns = [
      createTextColumn("file", "File"),
      createNumberColumn("game_id", "Game", (gameId) => String(gameId ?? MISSING_VALUE)),
      createTextColumn("kind", "Kind", (row) => formatLabel(row.kind)),
      { ...createTextColumn("message", "What was done"), textClass: "prose" }
    ];
    return [
      renderTiles(...tiles),
      renderPanel(null, renderTable("Problems", problems, columns, { rowLimit: 10 }))
    ];
  }

  // src/puckvalue/report/web/scripts/components/previews.js
  var INITIAL_GAME_COUNT = 8;
  var formatGoals = createDecimalFormatter(1);
  function formatFavorite({ home_win_probability: probability, home_team, away_team }) {
    const team = probability >= 0.5 ? home_team : away_team;
    return `${team} ${formatPercent(Math.max(probability, 1 - probability))}`;
  }
  function formatExpectedScore({ expected_away_goals, expected_home_goals }) {
    return `${formatGoals(expected_away_goals)}\u2013${formatGoals(expected_home_goals)}`;
  }
  function renderPreview(game) {
    if (game.home_win_probability == null) return null;
    const panel = renderPanel(
      "Before the game",
      renderTiles(
        ["Win chance", formatFavorite(game), "the favourite"],
        ["Expected score", formatExpectedScore(game), `${game.away_team} at ${game.home_team}`],
        ["OT", formatPercent(game.overtime_probability), "chance of a tie after regulation"]
      ),
      renderCaption(
        "From the players who dressed and their earlier games. The action values behind their ratings were fitted to all of the run's games, so this is not a strict forecast."
      )
    );
    panel.classList.add("preview");
    return panel;
  }
  function renderScheduledGames(games, season) {
    const isLatestYear = Number.parseInt(season.key, 10) === Number.parseInt(METADATA.seasons[0].key, 10);
    if (!games.length || !isLatestYear) return null;
    const columns = [
      createTextColumn("home_team", "Game", (game) => `${game.away_team} at ${game.home_team}`),
      createTextColumn("date", "Date", (game) => formatDate(game.date)),
      {
        key: "home_win_probability",
        label: "Win chance",
        unit: "favourite",
        renderCell: formatFavorite
      },
      {
        key: "expected_home_goals",
        label: "Expected score",
        unit: "away\u2013home",
        renderCell: formatExpectedScore
      },
      createNumberColumn("overtime_probability", "OT", formatPercent, "chance")
    ];
    return renderTablePanel("Coming games", games, columns, {
      rowLimit: INITIAL_GAME_COUNT,
      summary: formatCount(games.length, "game"),
      caption: "From each team's latest line-up and starting goalie, home ice and rest."
    });
  }

  // src/puckvalue/report/web/scripts/components/recap.js
  var TOTAL_LABELS = {
    expected_goals: "xG",
    shots: "Shots on goal",
    attempts: "Attempts",
    power_play_goals: "Power-play goals",
    penalty_minutes: "Penalty minutes",
    faceoffs: "Faceoffs won",
    hits: "Hits",
    blocked_shots: "Blocks"
  };
  var formatExpectedGoals = createDecimalFormatter(1);
  function renderScoringSummary(plays, playersById, game, season) {
    const goals = filterRows(plays, { event_type: "Goal" });
    const shootoutNote = game.decision === "SO" && game.overtime_result ? `${game.overtime_result}.` : "";
    if (!goals.length)
      return renderPanel("Scoring", renderNotice(`No goal in play. ${shootoutNote}`));
    const renderScorers = (goal) => {
      const assists = [goal.first_assist_id, goal.second_assist_id].flatMap(
        (id) => playersById.get(id)?.name ?? []
      );
      return [
        renderPlayerLink(goal, season),
        createElement("small.cell-detail", {}, assists.join(", "))
      ];
    };
    const columns = [
      createTextColumn("event_number", "Time", formatGameTime),
      {
        key: "name",
        label: "Goal",
        unit: "and assists",
        textClass: "name",
        renderCell: renderScorers
      },
      createTextColumn("team", "Team", (goal) => [
        `${goal.team} ${goal.score}`,
        goal.strength !== "Even" && createElement("small.cell-detail", {}, goal.strength)
      ])
    ];
    return renderTablePanel("Scoring", goals, columns, {
      caption: `Scores are ${game.away_team}\u2013${game.home_team}. ${shootoutNote}`
    });
  }
  function renderTeamTotals(totals, game) {
    const totalsBySide = indexRows(totals, "side");
    const rows = Object.entries(TOTAL_LABELS).filter(([key]) => hasValues(totals, key)).map(([key, label]) => ({
      label,
      format: key === "expected_goals" ? formatExpectedGoals : formatInteger,
      away: totalsBySide.get("away")?.[key],
      home: totalsBySide.get("home")?.[key]
    }));
    const sideColumns = ["away", "home"].map((side) => ({
      key: side,
      label: game[`${side}_team`],
      renderCell: (row) => row.format(row[side])
    }));
    return renderTablePanel("Team totals", rows, [
      createTextColumn("label", "Total"),
      ...sideColumns
    ]);
  }
  function renderGoalies(goalies, season) {
    const columns = [
      createPlayerColumn(season),
      createNumberColumn("saves", "Saves"),
      ...GOALIE_COLUMNS,
      createGoalsSavedColumn(),
      createTextColumn("team", "Team"),
      createNumberColumn("toi_seconds", "Time", formatClock)
    ];
    return goalies.length > 0 && renderTablePanel("Goalies", goalies, columns);
  }

  // src/puckvalue/report/web/scripts/pages/game.js
  var TOP_PLAY_COUNT = 8;
  async function renderGamePage(query, routeSeason) {
    const season = !query.season && findSeason(inferSeasonKey(query.id)) || routeSeason;
    updateQueryParameters({ season: season.key });
    const gameFilter = { game_id: Number(query.id) };
    const [game] = filterRows((await loadBundle(`${season.key}-teams`)).games, gameFilter);
    if (!game) return renderNotFound("game");
    if (!season.isDetailed)
      return [
        renderGameHeader(game, season),
        renderPreview(game),
        renderNotice(MISSING_DATA_MESSAGES.detail)
      ];
    const shard = await loadBundle(
      `${season.key}-games-${Math.floor(game.game_id / METADATA.gamesPerShard)}`
    );
    const rows = filterRows(shard.plays, gameFilter);
    const players = filterRows(shard.players, gameFilter);
    if (!rows.length)
      return [renderGameHeader(game, season), renderNotice(MISSING_DATA_MESSAGES.actions)];
    const playersById = indexRows(players, "player_id");
    const plays = rows.map((play) => ({
      ...play,
      team: game[`${play.side}_team`],
      name: playersById.get(play.player_id)?.name,
      score: `${play.away_score}\u2013${play.home_score}`
    }));
    const selectedPlay = plays.find((play) => play.event_number === Number(query.play));
    const chartOptions = {
      subtitle: `${formatScore2(game)}, ${formatDate(game.date)}`,
      params: {
        home: game.home_team,
        away: game.away_team,
        overtime_result: game.overtime_result ?? "",
        selected_event_number: selectedPlay?.event_number ?? -1
      },
      datasets: { players }
    };
    const tableOptions = {
      rowLimit: Infinity,
      isHighlighted: (play) => play.event_number === selectedPlay?.event_number
    };
    const periodOptions = getDistinctValues(rows, "period").map((period2) => [
      String(period2),
      formatPeriod(period2)
    ]);
    periodOptions.unshift(["", "Whole game"]);
    const period = resolveOption(periodOptions, query.period);
    const chartRows = period ? filterRows(rows, { period: Number(period) }) : rows;
    return [
      renderGameHeader(game, season, renderSelect("Period", "period", periodOptions, period)),
      selectedPlay && createElement(
        "p.callout",
        { id: "selected-play" },
        `Ringed below: ${selectedPlay.event_type.toLowerCase()} by ${selectedPlay.name ?? selectedPlay.team}, ${formatGameTime(selectedPlay)}.`
      ),
      renderGrid(
        renderScoringSummary(plays, playersById, game, season),
        renderTeamTotals(filterRows(shard.totals, gameFilter), game)
      ),
      renderPreview(game),
      hasValues(plays, "home_win_chance") ? renderChart("win_chance", chartRows, chartOptions) : renderNotice(
        "The run has no chance of winning for this game. Update it with `puckvalue run`."
      ),
      renderGrid(
        hasValues(chartRows, "expected_goals") && renderChart("expected_goals_race", chartRows, chartOptions),
        hasValues(chartRows, "x_feet") && renderChart("shot_map", chartRows, chartOptions)
      ),
      renderGoalies(filterRows(players, { position: "G" }), season),
      renderChart("ticker", chartRows, chartOptions),
      renderTopPlays(plays, season, tableOptions),
      renderGrid(
        [game.away_team, game.home_team].map(
          (team) => renderGameRoster(team, filterRows(players, { team }), season)
        )
      ),
      renderCollapsedPanel(
        "Every play",
        renderTable("Every play", plays, createPlayColumns(season), tableOptions)
      )
    ];
  }
  function inferSeasonKey(gameId = "") {
    return gameId.slice(0, 4) + (gameId.slice(4, 6) === "03" ? "-playoffs" : "");
  }
  function formatScore2(game) {
    return `${game.away_team} ${game.away_goals} at ${game.home_team} ${game.home_goals}${game.decision ? ` (${game.decision})` : ""}`;
  }
  function renderGameHeader(game, season, controls) {
    const subtitle = [
      `${formatDate(game.date)} \xB7 ${season.label} \xB7 `,
      renderTeamLink(game.away_team, season),
      " at ",
      renderTeamLink(game.home_team, season),
      !game.is_complete && " \xB7 the record stops before the game's end"
    ];
    return renderPageHeader(formatScore2(game), subtitle, controls);
  }
  function renderTopPlays(plays, season, tableOptions) {
    const renderLargest = (title, rows, key, caption) => {
      const topRows = rows.toSorted((left, right) => Math.abs(right[key]) - Math.abs(left[key])).slice(0, TOP_PLAY_COUNT);
      return rows.length > 0 && renderTablePanel(title, topRows, createPlayColumns(season), { ...tableOptions, caption });
    };
    const goalsAndPenalties = plays.filter((play) => play.win_probability_added != null);
    return [
      renderLargest(
        "The plays that swung it",
        goalsAndPenalties,
        "win_probability_added",
        "Goals and penalties, by how much they changed the acting team's chance of winning."
      ),
      renderLargest(
        goalsAndPenalties.length ? "The biggest of the other plays" : "The plays that swung it",
        filterRows(plays, { win_probability_added: null }),
        "impact",
        "By the size of their impact. Shootouts are left out."
      )
    ];
  }
  function createPlayColumns(season) {
    return [
      createTextColumn(
        "event_number",
        "Time",
        (play) => renderGameLink(play, season, formatGameTime(play))
      ),
      createTextColumn("event_type", "Play"),
      createPlayerColumn(season),
      createNumberColumn(
        "win_probability_added",
        "Win chance",
        createPercentFormatter(1, "exceptZero"),
        "added"
      ),
      createNumberColumn("impact", "Impact", createSignedFormatter(3), METADATA.unit),
      createTextColumn("team", "Team"),
      createTextColumn("strength", "Strength"),
      createTextColumn("score", "Score"),
      createNumberColumn("expected_goals", "xG", createDecimalFormatter(2))
    ];
  }
  function renderGameRoster(team, players, season) {
    const columns = [
      createPlayerColumn(season),
      createNumberColumn("war", "WAR", createSignedFormatter(2), "wins"),
      POSITION_COLUMN,
      createNumberColumn("toi_seconds", "Time", formatClock),
      ...SCORING_COLUMNS,
      createImpactColumn("direct"),
      createImpactColumn("net")
    ];
    return renderPanel(
      team,
      renderTable(`${team} roster`, players, columns, {
        sort: METADATA.headlineMetric === "war" ? "war" : "direct"
      })
    );
  }

  // src/puckvalue/report/web/scripts/components/game-list.js
  function renderGameList(games, team, season, limit = 64) {
    if (readViewState("games/isExpanded", false)) limit = Infinity;
    const teamGames = games.filter(
      (game) => !team || [game.home_team, game.away_team].includes(team)
    );
    const showAllGames = () => {
      writeViewState("games/isExpanded", true);
      const fullList = renderGameList(games, team, season);
      list.replaceWith(fullList);
      fullList.querySelectorAll("a")[limit].focus();
    };
    const list = createElement(
      "div",
      {},
      createElement(
        "ul.game-list",
        {},
        teamGames.slice(0, limit).map((game) => renderGameCard(game, season))
      ),
      teamGames.length > limit && createElement(
        "button.show-more",
        { onclick: showAllGames },
        `Show all ${formatInteger(teamGames.length)}`
      )
    );
    return list;
  }
  function renderGameCard(game, season) {
    const renderTeamScore = (label, goals, opponentGoals) => createElement(
      game.is_complete && goals > opponentGoals ? "span.winner" : "span",
      {},
      createElement("span", {}, label),
      createElement("span", {}, goals)
    );
    const link = renderGameLink(game, season, [
      createElement(
        "small",
        {},
        formatDate(game.date),
        game.decision && ` \xB7 ${game.decision}`,
        !game.is_complete && ", unfinished"
      ),
      renderTeamScore(game.away_team, game.away_goals, game.home_goals),
      renderTeamScore(`at ${game.home_team}`, game.home_goals, game.away_goals),
      game.home_win_probability != null && createElement("small", {}, `Odds: ${formatFavorite(game)}`)
    ]);
    return createElement("li", {}, link);
  }

  // src/puckvalue/report/web/scripts/pages/games.js
  async function renderGamesPage(query, season) {
    const [{ games, teams, missing_games }, previews] = await Promise.all([
      loadBundle(`${season.key}-teams`),
      loadBundle("previews")
    ]);
    const teamOptions = createOptions(getDistinctValues(teams, "team"), "All teams");
    const resultsPanel = createElement("div.stack");
    const updateResults = () => {
      const { team, opponent, from, to } = getCurrentRoute().query;
      const requiredTeams = [team, opponent].map((code) => resolveOption(teamOptions, code));
      const isMatch = ({ home_team, away_team, date }) => requiredTeams.every((code) => ["", home_team, away_team].includes(code)) && (!from || date >= from) && (!to || date <= to);
      const matches = games.filter(isMatch);
      const panels = [
        renderScheduledGames(previews.games.filter(isMatch), season),
        createElement(
          "div.panel",
          {},
          createElement("h3", { role: "status" }, formatCount(matches.length, "game")),
          renderGameList(matches, "", season)
        )
      ];
      resultsPanel.replaceChildren(...flattenContent(panels));
    };
    updateResults();
    return [
      renderPageHeader(
        `Games, ${season.label}`,
        "Open a game for its recap. The odds are the favourite's, before the game."
      ),
      renderFilters(
        renderSeasonSelect(season),
        renderSelect("Team", "team", teamOptions, query.team, updateResults),
        renderSelect("Opponent", "opponent", teamOptions, query.opponent, updateResults),
        renderDateInputs(query, season, updateResults)
      ),
      missing_games.length > 0 && renderMissingGames(missing_games),
      !season.isDetailed && renderNotice(MISSING_DATA_MESSAGES.detail),
      resultsPanel
    ];
  }
  function renderMissingGames(ranges) {
    const ids = ranges.map(
      ({ first_id, last_id, count }) => count === 1 ? first_id : `${first_id} to ${last_id}`
    );
    return renderCollapsedPanel(
      `${formatCount(sumColumn(ranges, "count"), "game")} missing`,
      renderCaption(
        `The run has later game ids but not these, which were either not supplied or postponed: ${ids.join(", ")}.`
      )
    );
  }

  // src/puckvalue/report/web/scripts/pages/leaders.js
  var INITIAL_ROW_COUNT = 25;
  var FORWARD_POSITIONS = { C: "Centres", LW: "Left wings", RW: "Right wings" };
  var HANDEDNESS_OPTIONS = [
    ["", "Either"],
    ["L", "Left"],
    ["R", "Right"]
  ];
  async function renderLeadersPage(query, season) {
    const { players } = await loadBundle(`${season.key}-leaders`);
    const pageTitle = `Leaders, ${season.label}`;
    if (!players.length)
      return [
        renderPageHeader(pageTitle, "", renderSeasonSelect(season)),
        renderNotice(MISSING_DATA_MESSAGES.players)
      ];
    const teams = new Set(players.flatMap((player) => player.teams));
    const teamOptions = createOptions([...teams].sort(), "All teams");
    const positionOptions = [
      ["", "Skaters"],
      ...Object.entries(METADATA.positions),
      ...Object.entries(FORWARD_POSITIONS).filter(
        ([code]) => players.some((player) => player.detailed_position === code)
      ),
      ["all", "Everyone"]
    ];
    const hasHandedness = hasValues(players, "handedness");
    updateQueryParameters({
      team: resolveOption(teamOptions, query.team),
      position: resolveOption(positionOptions, query.position),
      handedness: hasHandedness ? resolveOption(HANDEDNESS_OPTIONS, query.handedness) : null
    });
    const resultsPanel = createElement("div.panel");
    const updateResults = async () => {
      const hash = location.hash;
      const { query: query2 } = getCurrentRoute();
      const leaders = await loadLeaders(query2, season);
      if (hash === location.hash) resultsPanel.replaceChildren(renderResults(leaders, query2, season));
    };
    await updateResults();
    const nameAttributes = { id: "name", type: "search", placeholder: "Search this table" };
    const minutesAttributes = { id: "minutes", type: "number", min: 0, step: 50 };
    return [
      renderPageHeader(
        pageTitle,
        "Who helped their team most. Choose a heading to sort by it, or a name to see why."
      ),
      renderFilters(
        renderInput("Name", { ...nameAttributes, value: query.name }, updateResults),
        renderSeasonSelect(season),
        renderSelect("Team", "team", teamOptions, query.team, updateResults),
        renderSelect("Position", "position", positionOptions, query.position, updateResults),
        hasHandedness && renderSelect("Hand", "handedness", HANDEDNESS_OPTIONS, query.handedness, updateResults),
        hasValues(players, "minutes") && renderInput(
          "Minimum minutes",
          { ...minutesAttributes, value: query.minutes },
          updateResults
        ),
        renderRangeInputs(query, season, updateResults)
      ),
      !season.hasLineups && renderNotice(`Net and Collective are left out. ${MISSING_DATA_MESSAGES.lineups}`),
      resultsPanel
    ];
  }
  function renderResults(leaders, query, season) {
    const { ranked, visible, minMinutes } = filterLeaders(leaders, query);
    const { team, position, handedness, name } = query;
    const range = describeGameRange(query, season);
    const summary = [
      name?.trim() && `${formatInteger(visible.size)} found; ranks are among`,
      formatCount(ranked.size, "player"),
      minMinutes && `with at least ${formatInteger(minMinutes)} minutes`,
      team && `\xB7 totals with ${team} only`,
      range && `\xB7 ${range}`
    ];
    const columns = createSeasonColumns(visible.size ? [...visible] : leaders.players, season);
    return renderTable("Leaders", [.../* @__PURE__ */ new Set([...ranked, ...visible])], columns, {
      sort: getHeadlineMetric(leaders.players),
      query,
      rowLimit: team || position ? void 0 : INITIAL_ROW_COUNT,
      isRanked: (row) => ranked.has(row),
      isVisible: (row) => visible.has(row),
      summary: summary.filter(Boolean).join(" "),
      csv: {
        season,
        filters: [team, position, handedness, name, range, minMinutes && `${minMinutes} minutes`]
      }
    });
  }

  // src/puckvalue/report/web/scripts/pages/league.js
  var STATISTIC_LABELS = {
    p5: "5%",
    p25: "25%",
    median: "Median",
    p75: "75%",
    p95: "95%",
    mean: "Mean",
    sd: "Standard deviation"
  };
  var ARIMA_CHART_TITLES = {
    position: "ARIMA orders chosen, by position",
    games_band: "ARIMA orders chosen, by games played (nearest ten)"
  };
  async function renderLeaguePage(query, season) {
    const [league, evaluation, { forecasts }] = await Promise.all([
      loadBundle(`${season.key}-league`),
      loadBundle("diagnostics"),
      loadBundle("forecasts")
    ]);
    const pageTitle = `League and forecasts, ${season.label}`;
    if (!league.distributions.length)
      return [
        renderPageHeader(pageTitle, "", renderSeasonSelect(season)),
        renderNotice(MISSING_DATA_MESSAGES.players)
      ];
    const metricOptions = getDistinctValues(league.distributions, "metric").map((metric2) => [
      metric2,
      METADATA.metrics[metric2]
    ]);
    const metric = resolveOption(metricOptions, query.metric);
    const subtitle = `${METADATA.metrics[metric]}, ${season.label}`;
    const renderMetricChart = (name, rows) => {
      const metricRows = filterRows(rows, { metric });
      return metricRows.length ? renderChart(`${name}/${metric}`, metricRows, { subtitle }) : renderPanel(null, renderNotice("This chart needs more games."));
    };
    const scatterOptions = { subtitle: season.label, getRoute: createRouteGetter("player", season) };
    const arimaCharts = Object.entries(ARIMA_CHART_TITLES).map(([by, title]) => {
      const rows = filterRows(evaluation.arima_orders, { metric, by });
      return rows.length > 0 && renderChart("arima_orders", rows, { title, subtitle: METADATA.metrics[metric] });
    });
    return [
      renderPageHeader(
        pageTitle,
        "How skaters' games are spread, what carries over to the next season, and how much can be foreseen.",
        renderSeasonSelect(season),
        renderSelect("Metric", "metric", metricOptions, metric)
      ),
      renderSection(
        "Single games",
        renderGrid(
          renderMetricChart("histogram", league.histograms),
          renderMetricChart("quantiles", league.quantiles)
        ),
        renderGrid(
          renderMetricChart("season_boxes", league.distributions),
          renderQuantilePanel(league.distributions, metric)
        ),
        renderMetricChart("sample_series", league.sample_series)
      ),
      renderSection(
        "Whole seasons",
        renderGrid(
          renderChart("impact_and_points", league.skater_seasons, scatterOptions),
          hasValues(league.skater_seasons, "direct_before") ? renderChart("season_to_season", league.skater_seasons, scatterOptions) : renderPanel(
            "Season against season",
            renderNotice(MISSING_DATA_MESSAGES.previousSeason)
          )
        )
      ),
      renderSection(
        "Forecasts",
        renderForecastLeaders(forecasts),
        renderBacktestErrors(evaluation.backtest_errors, metric),
        renderGrid(arimaCharts)
      )
    ];
  }
  function renderQuantilePanel(distributions, metric) {
    const [earlier, later] = filterRows(distributions, { metric });
    const rows = Object.entries(STATISTIC_LABELS).map(([key, statistic]) => ({
      statistic,
      earlier: earlier?.[key],
      later: later?.[key],
      change: later && later[key] - earlier[key]
    }));
    const unit = getMetricUnit(metric);
    const digits = IMPACT_DIGITS + 1;
    return renderTablePanel("Quantiles of a skater's game", rows, [
      createTextColumn("statistic", METADATA.metrics[metric]),
      createNumberColumn("earlier", earlier?.season, createDecimalFormatter(digits), unit),
      createNumberColumn("later", later?.season, createDecimalFormatter(digits), unit),
      createNumberColumn("change", "Change", createSignedFormatter(digits), unit)
    ]);
  }
  function renderForecastLeaders(forecasts) {
    const rows = filterRows(forecasts, { horizon: "next_games" }).filter(
      (row) => row.position !== "G"
    );
    if (!rows.length)
      return renderNotice("This run has no forecasts. They need regular-season games.");
    const season = (
      /** @type {Season} */
      findSeason(String(rows[0].season))
    );
    const title = `Skaters' Direct over their next ${formatCount(rows[0].games, "game")}`;
    const columns = [
      createPlayerColumn(season),
      ...createForecastColumns(rows),
      createTextColumn("team", "Team"),
      POSITION_COLUMN
    ];
    return renderTablePanel(title, rows, columns, {
      sort: "forecast",
      rowLimit: 10,
      isRanked: () => true,
      caption: `From each player's latest game of ${season.label}.`
    });
  }
  function renderBacktestErrors(errors, metric) {
    if (!errors.length) return renderNotice(MISSING_DATA_MESSAGES.backtest);
    const { horizon, players } = errors[0];
    const rows = filterRows(errors, { metric, horizon, players });
    if (!rows.length)
      return renderNotice(
        `This metric has not been backtested. Run \`puckvalue backtest --metric ${metric}\`.`
      );
    const columns = [
      createTextColumn("model", "Model"),
      createNumberColumn("me", "Bias", createSignedFormatter(3)),
      createNumberColumn("rmse", "RMSE", createDecimalFormatter(3)),
      createNumberColumn("mae", "MAE", createDecimalFormatter(3)),
      createNumberColumn("coverage", "Coverage", createPercentFormatter(1), "of the 80% interval")
    ];
    const caption = `For ${players} in all seasons, ${formatCount(horizon, "game")} ahead. The default forecaster is \u201Cpooled\u201D; \u201Cmean5\u201D is the last five games' mean, and \u201Cauto\u201D picks an ARIMA order each time.`;
    return renderGrid(
      renderChart(`forecast_errors/${metric}`, rows, { subtitle: METADATA.metrics[metric] }),
      renderTablePanel("Errors in full", rows, columns, { sort: "-rmse", caption })
    );
  }

  // src/puckvalue/report/web/scripts/components/contracts.js
  var AGE_COLUMN = createNumberColumn(
    "age",
    "Age",
    (age) => formatInteger(age && Math.floor(age))
  );
  async function loadSalaryTables(season) {
    return season.hasSalaries ? loadBundle(`${season.key}-pay`) : null;
  }
  function renderMissingSalariesNotice(season) {
    const labels = METADATA.seasons.filter(({ hasSalaries }) => hasSalaries).map(({ label }) => label);
    const hint = labels.length ? ` This run has them for ${labels.join(", ")}.` : "";
    const message = MISSING_DATA_MESSAGES.salaries + hint;
    return findSeason(season.regularSeasonKey)?.hasSalaries ? renderAnnualNotice(season, "Contracts", message) : renderNotice(message);
  }
  function hasVerdict({ verdict }) {
    return verdict !== "too little data";
  }
  function renderVerdictBadge({ verdict }) {
    return createElement("span.verdict", { "data-verdict": verdict }, formatLabel(verdict));
  }
  function computePayroll(salaryTables, team) {
    const contracts = filterRows(salaryTables?.verdicts ?? [], { team }).filter(hasVerdict);
    if (!contracts.length) return null;
    return {
      contracts,
      cap_hit: sumColumn(contracts, "cap_hit"),
      worth: sumColumn(contracts, "worth")
    };
  }
  function renderContractPanels({ player_id }, salaryTables, season) {
    if (!salaryTables) return renderPanel("Contract", renderMissingSalariesNotice(season));
    const [contract] = filterRows(salaryTables.verdicts, { player_id });
    if (!contract)
      return renderPanel(
        "Contract",
        renderNotice("The salary files have no contract that matches this player.")
      );
    const comparables = filterRows(salaryTables.comparables, { player_id }).map((row) => ({
      ...row,
      player_id: row.comparable_id
    }));
    const comparableColumns = [
      createPlayerColumn(season),
      createNumberColumn("cap_hit", "Cap hit", formatDollars),
      AGE_COLUMN,
      contract.position === "G" ? GAMES_COLUMN : createNumberColumn("points", "Points"),
      createNumberColumn("minutes_per_game", "Minutes", createDecimalFormatter(1), "a game")
    ];
    const [band] = filterRows(salaryTables.pay_quantiles, { player_id, metric: "direct_per_game" });
    const summary = renderGrid(
      renderPanel(
        ["Contract ", renderVerdictBadge(contract)],
        renderContractTiles(contract),
        createElement("p", {}, contract.reason),
        band?.quantile != null && renderCaption(
          `The player's Direct per game is above ${formatPercent(band.quantile)} of `,
          `${METADATA.positions[band.position].toLowerCase()} paid ${formatDollars(band.band_low)} to ${formatDollars(band.band_high)}.`
        )
      ),
      comparables.length > 0 && renderTablePanel("Comparable players", comparables, comparableColumns, {
        caption: "The most similar players with contracts, nearest first."
      })
    );
    const years = renderGrid(
      renderContractYears(filterRows(salaryTables.contract_years, { player_id })),
      renderNextContractPrices(filterRows(salaryTables.contract_prices, { player_id }))
    );
    return [summary, years];
  }
  function createDollarRangeColumn(key, label) {
    const renderCell = ({ [key]: value, [`${key}_lower`]: low, [`${key}_upper`]: high }) => [
      formatDollars(value),
      low != null && createElement("small.cell-detail", {}, `${formatDollars(low)} to ${formatDollars(high)}`)
    ];
    return { key, label, unit: "80% interval", renderCell };
  }
  function renderContractYears(years) {
    const columns = [
      createTextColumn("contract_season", "Season", (row) => formatSeason(row.contract_season)),
      {
        key: "cap_hit",
        label: "Cap hit",
        renderCell: (row) => row.expiry_status ?? formatDollars(row.cap_hit)
      },
      createNumberColumn("war", "WAR", formatSignedTotal, "projected"),
      createDollarRangeColumn("worth", "Worth")
    ];
    return years.length > 0 && renderTablePanel("Year by year", years, columns, {
      caption: "From this season to the first one after the contract expires."
    });
  }
  function renderNextContractPrices(prices) {
    const columns = [
      createTextColumn("term_years", "Term", (row) => formatCount(row.term_years, "year")),
      createNumberColumn("term_probability", "Chance", formatPercent),
      createDollarRangeColumn("cap_hit", "Market value"),
      createNumberColumn("worth", "Worth", formatDollars, "a season")
    ];
    return prices.length > 0 && renderTablePanel("The next contract", prices, columns, {
      caption: "The current one expires after this season. Chance is that of signing for that term."
    });
  }
  function renderContractTiles(contract) {
    const terms = [
      contract.contract_class && formatLabel(contract.contract_class),
      contract.years_left != null && `${formatCount(contract.years_left, "year")} left`
    ];
    return renderTiles(
      ["Cap hit", formatDollars(contract.cap_hit), terms.filter(Boolean).join(", ")],
      contract.market_value != null && [
        "Market value",
        formatDollars(contract.market_value),
        `80%: ${formatDollars(contract.market_low)} to ${formatDollars(contract.market_high)}`
      ],
      hasVerdict(contract) && ["Worth", formatDollars(contract.worth), "a season, projected"],
      hasVerdict(contract) && [
        "Surplus",
        formatSignedDollars(contract.surplus),
        `80%: ${formatSignedDollars(contract.low)} to ${formatSignedDollars(contract.high)}`
      ]
    );
  }

  // src/puckvalue/report/web/scripts/components/player-card.js
  var POSITION_NAMES = {
    C: "Centre",
    LW: "Left wing",
    RW: "Right wing",
    F: "Forward",
    D: "Defence",
    G: "Goalie"
  };
  var HANDEDNESS_NAMES = { L: "left", R: "right" };
  function renderPlayerCard(player, percentiles, warHistory, contractYears, season, seasonSelect) {
    const { name, position, handedness, birth_date, teams } = player;
    const career = METADATA.headlineMetric === "war" ? warHistory : [];
    const attributes = [
      POSITION_NAMES[player.detailed_position],
      handedness && `${position === "G" ? "catches" : "shoots"} ${HANDEDNESS_NAMES[handedness]}`,
      birth_date && `born ${formatDate(birth_date)}`
    ].filter(Boolean);
    const saveCard = () => {
      const subtitle = [season.label, teams.join(", "), ...attributes].join(" \xB7 ");
      exportCharts([{ card: percentiles }, { career, contract: contractYears }], name, subtitle);
    };
    return [
      renderPageHeader(
        name,
        [renderTeamLinks(teams, season), attributes.map((text) => ` \xB7 ${text}`)],
        seasonSelect,
        createElement(
          "a.button",
          { href: formatRoute("compare", { ids: player.player_id, season: season.key }) },
          "Compare, or choose dates"
        ),
        percentiles.length > 0 && createElement("button", { onclick: saveCard }, "Save card")
      ),
      renderPlayerTiles(
        player,
        warHistory.find((row) => row.is_projected),
        season
      ),
      !player.is_regular && renderNotice("The player has too little ice time for reliable rates and percentiles."),
      renderGrid(
        percentiles.length ? renderChart("card", percentiles, { subtitle: `${name}, ${season.label}` }) : renderNotice("Percentiles need regulars at the same position to compare with."),
        career.length + contractYears.length > 0 && createElement(
          "div.stack",
          {},
          career.length > 0 && renderChart("career", career, { subtitle: name }),
          contractYears.length > 0 && renderChart("contract", contractYears, { subtitle: name })
        )
      )
    ];
  }
  function renderPlayerTiles(player, projection, season) {
    const { war, rating, direct, goals, assists, minutes, goals_saved, save_percentage } = player;
    const isGoalie = player.position === "G";
    const hasWar = METADATA.headlineMetric === "war" && war != null;
    const formatInterval = (unit, format, low, high) => low == null ? unit : `${unit}; 80%: ${format(low)} to ${format(high)}`;
    return renderTiles(
      hasWar ? [
        "WAR",
        formatSignedTotal(war),
        formatInterval("wins", formatSignedTotal, player.war_lower, player.war_upper)
      ] : ["Direct", formatImpact(direct), `${METADATA.unit}, from the player's own actions`],
      rating != null && [
        "Rating",
        formatRating(rating),
        formatInterval("goals per 60", formatRating, player.low, player.high)
      ],
      hasWar && projection?.season === Number(season.key) + 1 && [
        "Projected WAR",
        formatSignedTotal(projection.war),
        `next season, in ${formatCount(Math.round(projection.games_played), "game")}`
      ],
      isGoalie && goals_saved != null && ["GSAx", formatSignedTotal(goals_saved), METADATA.unit],
      isGoalie && save_percentage != null && [
        "SV%",
        createPercentFormatter(1)(save_percentage),
        `of ${formatCount(player.shots_faced, "shot")}`
      ],
      !isGoalie && [
        "Points",
        formatInteger(player.points),
        `${formatCount(goals, "goal")}, ${formatCount(assists, "assist")}`
      ],
      [
        "Games",
        formatInteger(player.games_played),
        minutes != null && `${formatInteger(minutes)} minutes`
      ]
    );
  }

  // src/puckvalue/report/web/scripts/components/splits.js
  var STRENGTH_LABELS = {
    "5v5": "5v5",
    power_play: "Power play",
    penalty_kill: "Penalty kill",
    other: "Other",
    all: "All"
  };
  var ON_ICE_COLUMNS = [
    createNumberColumn("on_ice_seconds", "Minutes", formatMinutes),
    ...createOnIceColumns()
  ];
  function renderStrengthSplits(strengths) {
    const columns = [
      createTextColumn("strength", "Strength", (row) => STRENGTH_LABELS[row.strength]),
      ...ON_ICE_COLUMNS,
      ...["gf", "ga", "cf", "ca"].map(
        (name) => createNumberColumn(
          `${name}_per_60`,
          name.toUpperCase(),
          createDecimalFormatter(name.startsWith("g") ? 2 : 1),
          "per 60"
        )
      )
    ];
    return strengths.length > 0 && renderTablePanel("On the ice, by strength", strengths, columns, {
      caption: "Other is four on four, three on three, and even strength with an empty net."
    });
  }
  function renderTeammateSplits(splits, player, playersById) {
    const options = sortRows(filterRows(splits, { split: "together" }), "on_ice_seconds").map(
      ({ teammate_id }) => [String(teammate_id), playersById.get(teammate_id)?.name]
    );
    if (!options.length) return null;
    const title = "With and without a teammate";
    const container = createElement("div");
    const getTeammateId = () => resolveOption(options, getCurrentRoute().query.teammate);
    const updateTable = () => {
      const teammate_id = Number(getTeammateId());
      const labels = {
        together: "Together",
        player_only: `${player.name} apart`,
        teammate_only: `${playersById.get(teammate_id)?.name} apart`
      };
      const splitColumn = createTextColumn("split", "On the ice", (row) => labels[row.split]);
      container.replaceChildren(
        renderTable(title, filterRows(splits, { teammate_id }), [
          { ...splitColumn, textClass: "name" },
          ...ON_ICE_COLUMNS
        ])
      );
    };
    updateTable();
    return renderPanel(
      title,
      createElement(
        "div.controls",
        {},
        renderSelect("Teammate", "teammate", options, getTeammateId(), updateTable)
      ),
      container,
      renderCaption(
        "At 5v5, for the most frequent teammates. It does not allow for who else was on the ice, as the rating does."
      )
    );
  }

  // src/puckvalue/report/web/scripts/pages/player.js
  var ROLE_LABELS = {
    faceoff_loser: "Faceoff lost",
    penalty_drawer: "Penalty drawn",
    first_assist: "First assist",
    second_assist: "Second assist"
  };
  async function renderPlayerPage(query, routeSeason) {
    const playerId = Number(query.id);
    const selectPlayerRows = (rows) => filterRows(rows, { player_id: playerId });
    if (!selectPlayerRows((await loadBundle("directory")).players).length)
      return renderNotFound("player");
    const careers = await loadPlayerShard("careers", playerId);
    const career = selectPlayerRows(careers.seasons);
    const seasons = METADATA.seasons.filter(({ key }) => career.some((row) => row.season === key));
    const season = seasons.find(({ key }) => key === query.season) ?? seasons.find(({ regularSeasonKey }) => !regularSeasonKey) ?? seasons[0];
    updateQueryParameters({ season: season.key });
    const [leaders, cards, summary, detail, gameLog, { forecasts }, salaryTables] = await Promise.all(
      [
        loadBundle(`${season.key}-leaders`),
        loadBundle(`${season.key}-cards`),
        loadBundle(`${season.key}-teams`),
        season.isDetailed && loadPlayerShard(`${season.key}-players`, playerId),
        season.isDetailed && loadPlayerShard(`${season.key}-logs`, playerId),
        loadBundle("forecasts"),
        loadSalaryTables(season)
      ]
    );
    const playersById = indexRows(leaders.players, "player_id");
    const player = (
      /** @type {Row} */
      playersById.get(playerId)
    );
    const renderPlayerChart = (name, rows, emptyMessage, options) => {
      const playerRows = selectPlayerRows(rows);
      return playerRows.length ? renderChart(name, playerRows, { subtitle: `${player.name}, ${season.label}`, ...options }) : renderPanel(null, renderNotice(emptyMessage));
    };
    return [
      query.season && query.season !== season.key && renderNotice(`The player has no games in ${routeSeason.label}, so this is ${season.label}.`),
      renderPlayerCard(
        player,
        selectPlayerRows(cards.percentiles),
        selectPlayerRows(careers.war_history),
        selectPlayerRows(salaryTables?.contract_years ?? []),
        season,
        renderSeasonSelect(season, seasons)
      ),
      renderContractPanels(player, salaryTables, season),
      renderCareerPanel(career, player),
      renderTeamSplits(selectPlayerRows(leaders.team_splits), player, season),
      renderStrengthSplits(selectPlayerRows(cards.strengths)),
      detail && renderTeammateSplits(selectPlayerRows(detail.teammates), player, playersById),
      gameLog ? renderPlayerChart("form", gameLog.games, "", {
        getRoute: createRouteGetter("game", season)
      }) : renderNotice(MISSING_DATA_MESSAGES.detail),
      detail && [
        renderGrid(
          renderPlayerChart("sources", detail.sources, "No action is credited to the player."),
          renderPlayerChart(
            "spots",
            detail.spots,
            "None of the player's plays has rink coordinates."
          )
        ),
        renderBestAndWorstPlays(
          selectPlayerRows(detail.plays),
          indexRows(summary.games, "game_id"),
          season
        )
      ],
      renderGrid(
        player.position !== "G" && renderLinematePanel(selectPlayerRows(cards.linemates), playersById, season),
        renderForecastPanel(selectPlayerRows(forecasts), season)
      ),
      gameLog && renderGameLog(selectPlayerRows(gameLog.games), player, season)
    ];
  }
  function renderTeamSplits(splits, { position }, season) {
    const rows = splits.map((split) => ({ ...split, teams: [split.team], position }));
    const columns = createSeasonColumns(rows, season).filter(({ key }) => key !== "position");
    const orderedColumns = columns.toSorted(
      (left, right) => Number(right.key === "teams") - Number(left.key === "teams")
    );
    return rows.length > 0 && renderTablePanel(`By team, ${season.label}`, rows, orderedColumns);
  }
  function formatPlayLabel({ role, event_type }) {
    if (role === "goalie") return event_type === "Goal" ? "Goal against" : `${event_type} faced`;
    return ROLE_LABELS[role] ?? event_type;
  }
  function renderBestAndWorstPlays(plays, gamesById, season) {
    const columns = [
      createTextColumn("label", "Play", (row) => [
        renderGameLink(row, season, row.label),
        createElement("small.cell-detail", {}, row.strength)
      ]),
      createTextColumn("date", "Game", (row) => [
        `${row.away_team} at ${row.home_team}`,
        createElement("small.cell-detail", {}, `${formatDate(row.date)}, ${formatGameTime(row)}`)
      ]),
      createNumberColumn("credit", "Credit", formatImpact, METADATA.unit)
    ];
    const renderPlayPanel = (title, creditSign) => {
      const rows = plays.filter((play) => Math.sign(play.credit) === creditSign).map((play) => ({ ...play, ...gamesById.get(play.game_id), label: formatPlayLabel(play) }));
      return rows.length ? renderTablePanel(title, rows, columns) : renderPanel(title, renderNotice("The player has none."));
    };
    return renderGrid(renderPlayPanel("Best plays", 1), renderPlayPanel("Worst plays", -1));
  }
  function renderLinematePanel(pairs, playersById, season) {
    if (!pairs.length)
      return renderPanel(
        "Linemates",
        season.hasLineups ? renderAnnualNotice(season, "Linemates", "No teammate shared five minutes at 5v5.") : renderNotice(MISSING_DATA_MESSAGES.lineups)
      );
    const rows = pairs.map((pair) => ({
      ...pair,
      player_id: pair.teammate_id,
      name: playersById.get(pair.teammate_id)?.name
    }));
    return renderTablePanel("Linemates", rows, [createPlayerColumn(season), ...LINE_COLUMNS], {
      caption: "Results with both on the ice at 5v5."
    });
  }
  function renderCareerPanel(career, { position }) {
    const columns = [
      createTextColumn(
        "season",
        "Season",
        ({ player_id, season }) => renderLink("player", { id: player_id, season }, findSeason(season)?.label)
      ),
      createTextColumn("teams", "Team", (row) => row.teams.join(", ")),
      GAMES_COLUMN,
      createWarColumn(career),
      RATING_COLUMN,
      position === "G" ? SAVE_PERCENTAGE_COLUMN : createNumberColumn("points", "Points"),
      createImpactColumn("direct")
    ];
    return renderTablePanel("Seasons", career, columns, { sort: "season" });
  }
  function renderForecastPanel(forecasts, season) {
    const rows = filterRows(forecasts, { season: Number(season.key) });
    const columns = [
      createTextColumn("games", "Next", (row) => formatCount(row.games, "game")),
      ...createForecastColumns(rows)
    ];
    return rows.length > 0 && renderTablePanel("Forecast of Direct", rows, columns);
  }
  function renderGameLog(games, { position }, season) {
    const columns = [
      createTextColumn("date", "Date", (row) => renderGameLink(row, season, formatDate(row.date))),
      createTextColumn("opponent", "Game"),
      createNumberColumn("minutes", "Minutes", createDecimalFormatter(1)),
      ...position === "G" ? GOALIE_COLUMNS : SCORING_COLUMNS,
      createImpactColumn("direct"),
      createNumberColumn("forecast", "Forecast", formatImpact, METADATA.unit),
      createImpactColumn("net")
    ];
    return renderCollapsedPanel(
      "Every game",
      renderTable("Every game", games, columns, { rowLimit: Infinity })
    );
  }

  // src/puckvalue/report/web/scripts/pages/salaries.js
  var VERDICT_OPTIONS = [
    ["", "All"],
    ["hire", "Hire"],
    ["keep", "Keep"],
    ["release", "Release"],
    ["too little data", "Too little data"]
  ];
  var POSITION_OPTIONS = [["", "Everyone"], ...Object.entries(METADATA.positions)];
  var TOP_CONTRACT_COUNT = 10;
  async function renderSalariesPage(query, routeSeason) {
    const season = query.season || routeSeason.hasSalaries ? routeSeason : METADATA.seasons.find(({ hasSalaries }) => hasSalaries) ?? routeSeason;
    const position = resolveOption(POSITION_OPTIONS, query.position);
    const header = renderPageHeader(
      `Pay, ${season.label}`,
      "What players are projected to be worth, against what they cost.",
      renderSeasonSelect(season),
      season.hasSalaries && renderSelect("Position", "position", POSITION_OPTIONS, position)
    );
    const salaryTables = await loadSalaryTables(season);
    if (!salaryTables) return [header, renderMissingSalariesNotice(season)];
    const allContracts = filterRows(salaryTables.verdicts, position ? { position } : {});
    const contracts = allContracts.filter(hasVerdict);
    const formatVerdictCount = (verdict) => formatInteger(filterRows(allContracts, { verdict }).length);
    return [
      header,
      renderTiles(
        ["Hire", formatVerdictCount("hire"), "clear bargains, even for their class"],
        ["Keep", formatVerdictCount("keep"), "not clearly either"],
        ["Release", formatVerdictCount("release"), "clearly overpaid, even for their class"],
        ["Too little data", formatVerdictCount("too little data"), "too few games to judge"]
      ),
      contracts.length > 0 && [
        renderChart("worth_and_pay", contracts, {
          subtitle: `${METADATA.positions[position] ?? "Everyone"}, ${season.label}`,
          getRoute: createRouteGetter("player", season)
        }),
        renderGrid(
          renderTopContracts("Best contracts", sortRows(contracts, "surplus"), season),
          renderTopContracts("Worst contracts", sortRows(contracts, "-surplus"), season)
        )
      ],
      renderSalaryCurves(salaryTables, query, season),
      renderVerdictSection(allContracts, query, season)
    ];
  }
  function createSurplusColumn(rows) {
    return createIntervalColumn(
      "surplus",
      "Surplus",
      rows,
      formatSignedDollars,
      "a season, 80% interval"
    );
  }
  function createAnnualDollarsColumn(key, label) {
    return createNumberColumn(key, label, formatDollars, "a season");
  }
  function renderTopContracts(title, sortedContracts, season) {
    const rows = sortedContracts.slice(0, TOP_CONTRACT_COUNT);
    const columns = [
      createPlayerColumn(season),
      createSurplusColumn(rows),
      createAnnualDollarsColumn("cap_hit", "Cap hit")
    ];
    return renderTablePanel(title, rows, columns, { isRanked: () => true });
  }
  function renderSalaryCurves({ pay_bands, pay_curves, pay_quantiles }, query, season) {
    const metricOptions = Object.entries(METADATA.payMetrics).filter(
      ([metric2]) => pay_bands.some((band) => band.metric === metric2)
    );
    const metric = resolveOption(metricOptions, query.metric);
    if (!metric) return renderNotice("Curves and salary bands need more players with contracts.");
    const renderPositionCharts = (name, rows, getOptions) => {
      const charts = Object.entries(METADATA.positions).map(([position, label]) => {
        const positionRows = filterRows(rows, { metric, position });
        const options = {
          subtitle: `${METADATA.payMetrics[metric]}, ${season.label}`,
          ...getOptions(label, position)
        };
        return positionRows.length > 0 && renderChart(`${name}/${metric}`, positionRows, options);
      });
      return createElement("div.grid.three-columns", {}, charts);
    };
    return renderSection(
      "One metric against salary",
      renderFilters(renderSelect("Metric", "metric", metricOptions, metric)),
      renderPositionCharts("pay_curve", pay_quantiles, (title, position) => ({
        title,
        datasets: { curve: filterRows(pay_curves, { metric, position }) },
        getRoute: createRouteGetter("player", season)
      })),
      renderPositionCharts("pay_bands", pay_bands, (label) => ({
        title: `${label}, by salary band`
      }))
    );
  }
  function renderVerdictSection(contracts, query, season) {
    const verdict = resolveOption(VERDICT_OPTIONS, query.verdict);
    const rows = filterRows(contracts, verdict ? { verdict } : {});
    const columns = [
      createPlayerColumn(season),
      createTextColumn("verdict", "Verdict", renderVerdictBadge),
      createTextColumn("team", "Team", (row) => row.team && renderTeamLink(row.team, season)),
      POSITION_COLUMN,
      AGE_COLUMN,
      createNumberColumn("years_left", "Years", formatInteger, "left"),
      createAnnualDollarsColumn("cap_hit", "Cap hit"),
      createAnnualDollarsColumn("market_value", "Market value"),
      createAnnualDollarsColumn("worth", "Worth"),
      createSurplusColumn(rows),
      createNumberColumn("surplus_chance", "Chance", formatClampedProbability, "of a surplus")
    ];
    return renderSection(
      "Every verdict",
      renderFilters(renderSelect("Verdict", "verdict", VERDICT_OPTIONS, verdict)),
      renderPanel(
        null,
        renderTable("Contracts", rows, columns, {
          sort: "surplus",
          query,
          rowLimit: 15,
          isRanked: hasVerdict,
          summary: formatCount(rows.length, "contract"),
          csv: { season, filters: [verdict, query.position] }
        })
      )
    );
  }
  function formatClampedProbability(probability) {
    return formatPercent(probability == null ? null : Math.min(Math.max(probability, 0.01), 0.99));
  }

  // src/puckvalue/report/web/scripts/components/cap-sheet.js
  var CAP_SPACE_CAPTION = "Players count under their last team. Those who did not play, buyouts, retained salary and injury relief are not counted, so this can differ from the league's own figure.";
  var LEAGUE_SEASON_COUNT = 5;
  function pivotSeasons(rows, valueKey) {
    return Object.fromEntries(
      rows.map((row) => [`${valueKey}_${row.contract_season}`, row[valueKey]])
    );
  }
  function listSeasons(capSpace) {
    return getDistinctValues(capSpace, "contract_season").sort((left, right) => left - right);
  }
  function renderTeamContracts({ verdicts, contract_years, cap_space }, team, season) {
    const capSpace = filterRows(cap_space, { team }).filter((row) => row.contract_count > 0);
    if (!capSpace.length) return null;
    const years = listSeasons(capSpace);
    const rows = filterRows(verdicts, { team }).map(({ reason: _, ...contract }) => {
      const contractYears = filterRows(contract_years, { player_id: contract.player_id });
      const { expiry_status } = contractYears[contractYears.length - 1];
      return { ...contract, expiry_status, ...pivotSeasons(contractYears, "cap_hit") };
    });
    const createYearColumn = (year) => ({
      key: `cap_hit_${year}`,
      label: formatSeason(year),
      unit: "cap hit",
      renderCell: (row) => {
        const capHit = row[`cap_hit_${year}`];
        if (capHit != null) return formatDollars(capHit);
        return capHit === null ? row.expiry_status ?? MISSING_VALUE : "";
      }
    });
    const columns = [
      createPlayerColumn(season),
      POSITION_COLUMN,
      AGE_COLUMN,
      createTextColumn("verdict", "Verdict", renderVerdictBadge),
      createNumberColumn("surplus", "Surplus", formatSignedDollars, "a season"),
      ...years.map(createYearColumn)
    ];
    const totalColumns = [
      createTextColumn("contract_season", "Season", (row) => formatSeason(row.contract_season)),
      createNumberColumn("cap_space", "Cap space", formatDollars),
      createNumberColumn("committed", "Committed", formatDollars),
      createNumberColumn("contract_count", "Contracts"),
      createNumberColumn("salary_cap", "Salary cap", formatDollars)
    ];
    return [
      renderTablePanel("Contracts", rows, columns, {
        sort: `cap_hit_${years[0]}`,
        csv: { season, filters: [team] },
        caption: "After a contract's last season comes the player's status as a free agent."
      }),
      renderTablePanel("Cap space by year", capSpace, totalColumns, { caption: CAP_SPACE_CAPTION })
    ];
  }
  function renderLeagueCapSpace(payrolls, capSpace, season) {
    const rows = payrolls.map((payroll) => ({
      ...payroll,
      ...pivotSeasons(filterRows(capSpace, { team: payroll.team }), "cap_space")
    }));
    const columns = [
      createTeamColumn(season),
      createNumberColumn("cap_hit", "Cap hits", formatDollars),
      createNumberColumn("worth", "Worth", formatDollars, "a season"),
      ...listSeasons(capSpace).slice(0, LEAGUE_SEASON_COUNT).map(
        (year) => createNumberColumn(`cap_space_${year}`, formatSeason(year), formatDollars, "cap space")
      )
    ];
    return renderTablePanel("Payroll and cap space", rows, columns, {
      sort: "worth",
      caption: `Cap hits and worth are for players with a verdict. ${CAP_SPACE_CAPTION}`
    });
  }

  // src/puckvalue/report/web/scripts/pages/team.js
  var INITIAL_GAME_COUNT2 = 16;
  async function renderTeamPage(query, season) {
    const [summary, leaders, previews, salaryTables] = await Promise.all([
      loadBundle(`${season.key}-teams`),
      loadBundle(`${season.key}-leaders`),
      loadBundle("previews"),
      loadSalaryTables(season)
    ]);
    const teamFilter = { team: query.id };
    const [team] = filterRows(summary.teams, teamFilter);
    const teamOptions = createOptions(
      getDistinctValues(summary.teams, "team"),
      team ? void 0 : "Choose"
    );
    const controls = [renderSelect("Team", "id", teamOptions, query.id), renderSeasonSelect(season)];
    if (!team)
      return [renderPageHeader("No such team", `It has no games in ${season.label}.`, controls)];
    const roster = selectTeamPlayers(leaders, team.team);
    const playersById = indexRows(roster, "player_id");
    const regulars = roster.filter((player) => player.is_regular && player.rating != null);
    const lines = filterRows(summary.lines, teamFilter);
    const payroll = computePayroll(salaryTables, team.team);
    const pageTitle = `${team.team}, ${season.label}`;
    const chartOptions = { subtitle: pageTitle, getRoute: createRouteGetter("player", season) };
    const renderTeamChart = (name, rows) => {
      const teamRows = filterRows(rows, teamFilter);
      return teamRows.length > 0 && renderChart(name, teamRows, { subtitle: pageTitle });
    };
    const scheduledGames = previews.games.filter(
      (game) => [game.home_team, game.away_team].includes(team.team)
    );
    return [
      renderPageHeader(
        pageTitle,
        "Its players, the units that they formed, and what they cost.",
        controls
      ),
      renderTeamTiles(team, payroll),
      renderGrid(
        renderTeamChart("team_strengths", summary.rating_components),
        renderTeamChart("team_odds", summary.odds)
      ),
      renderScheduledGames(scheduledGames, season),
      renderRosterPanels(roster, team.team, season),
      salaryTables && renderTeamContracts(salaryTables, team.team, season),
      renderGrid(
        regulars.length > 0 && renderChart("ratings", sortRows(regulars, "rating"), {
          ...chartOptions,
          title: "Its regulars' ratings"
        }),
        payroll && renderChart("team_pay", sortRows(payroll.contracts, "cap_hit"), chartOptions)
      ),
      !payroll && renderPanel(
        "Cap spent against value",
        salaryTables ? renderNotice("None of its players has a verdict.") : renderMissingSalariesNotice(season)
      ),
      renderLinePanel("Forward lines", filterRows(lines, { position: "F" }), playersById, season),
      renderLinePanel("Defence pairs", filterRows(lines, { position: "D" }), playersById, season),
      renderPanel("Games", renderGameList(summary.games, team.team, season, INITIAL_GAME_COUNT2))
    ];
  }
  function renderTeamTiles(team, payroll) {
    const { goals_for, goals_against, skaters_direct, goalies_direct } = team;
    const hasWar = METADATA.headlineMetric === "war" && team.war != null;
    return renderTiles(
      [
        "Record",
        team.record,
        team.points == null ? `won and lost, of ${formatCount(team.games_played, "game")}` : `W-L-OTL; ${formatCount(team.points, "point")}, no. ${team.league_rank} in the league`
      ],
      team.playoff_probability != null && [
        "Playoff odds",
        formatOdds(team.playoff_probability),
        [
          `title odds ${formatOdds(team.championship_probability)}`,
          team.projected_points != null && `; ${formatInteger(team.projected_points)} projected points`
        ]
      ],
      team.rating != null && ["Team rating", formatRating(team.rating), "goals a game above average"],
      [
        "Goal difference",
        formatSignedInteger(team.goal_diff),
        `${goals_for} for, ${goals_against} against`
      ],
      hasWar && ["WAR", formatSignedTotal(team.war), "wins, from all its players"],
      !hasWar && skaters_direct != null && [
        "Skaters' Direct",
        formatSignedTotal(skaters_direct),
        METADATA.unit
      ],
      !hasWar && goalies_direct != null && [
        "Goalies' Direct",
        formatSignedTotal(goalies_direct),
        METADATA.unit
      ],
      payroll && [
        "Worth",
        formatDollars(payroll.worth),
        `a season, for ${formatDollars(payroll.cap_hit)} of cap`
      ]
    );
  }
  function renderRosterPanels(roster, team, season) {
    const goalies = filterRows(roster, { position: "G" });
    const skaters = roster.filter((player) => player.position !== "G");
    return Object.entries({ Skaters: skaters, Goalies: goalies }).map(([title, rows]) => {
      const columns = createSeasonColumns(rows, season).filter(({ key }) => key !== "teams");
      const caption = `Totals are with ${team} only; a rating covers all of a player's games.`;
      return rows.length > 0 && renderTablePanel(title, rows, columns, { sort: getHeadlineMetric(rows), caption });
    });
  }
  function renderLinePanel(title, lines, playersById, season) {
    if (!lines.length)
      return renderPanel(
        title,
        season.hasLineups ? renderAnnualNotice(season, "Lines and pairs", "No unit has five minutes together.") : renderNotice(MISSING_DATA_MESSAGES.lineups)
      );
    const membersColumn = createTextColumn(
      "player_ids",
      "Players",
      (line) => (
        /** @type {number[]} */
        line.player_ids.map((playerId, index) => [
          index > 0 && " \xB7 ",
          renderPlayerLink(
            /** @type {Row} */
            playersById.get(playerId),
            season
          )
        ])
      )
    );
    return renderTablePanel(
      title,
      lines,
      [
        { ...membersColumn, textClass: "name" },
        ...LINE_COLUMNS,
        createNumberColumn("rating", "Unit rating", formatRating, "goals per 60"),
        createImpactColumn("net_per_hour")
      ],
      {
        sort: "toi_seconds",
        rowLimit: 6,
        caption: "The most used units at 5v5."
      }
    );
  }

  // src/puckvalue/report/web/scripts/pages/teams.js
  var GROUP_OPTIONS = [
    ["division", "Division"],
    ["conference", "Conference"],
    ["league", "League"]
  ];
  async function renderTeamsPage(query, season) {
    const [{ teams, odds }, salaryTables] = await Promise.all([
      loadBundle(`${season.key}-teams`),
      loadSalaryTables(season)
    ]);
    const groupOptions = GROUP_OPTIONS.filter(([key]) => key === "league" || hasValues(teams, key));
    const groupKey = resolveOption(groupOptions, query.group);
    const payrolls = teams.map(({ team }) => ({ team, ...computePayroll(salaryTables, team) }));
    return [
      renderPageHeader(
        `Teams, ${season.label}`,
        "Open a team for its strengths, its roster and its contracts.",
        groupOptions.length > 1 && renderSelect("Standings by", "group", groupOptions, groupKey),
        renderSeasonSelect(season)
      ),
      renderStandings(teams, groupKey, season),
      odds.length > 0 && renderChart("playoff_odds", odds, {
        subtitle: season.label,
        getRoute: ({ team }) => formatRoute("team", { id: team, season: season.key })
      }),
      renderStrengths(teams, season),
      salaryTables && renderLeagueCapSpace(payrolls, salaryTables.cap_space, season)
    ];
  }
  function renderStandings(teams, groupKey, season) {
    const hasStandings = hasValues(teams, "league_rank");
    const rankKey = groupKey === "division" ? "-division_rank" : "-league_rank";
    const orderedTeams = sortRows(sortRows(teams, "goal_diff"), hasStandings ? rankKey : "wins");
    const columns = [
      createTeamColumn(season),
      createNumberColumn("points", "Points"),
      {
        key: hasStandings ? "standing" : "wins",
        label: "Record",
        unit: hasStandings ? "W-L-OTL" : "won-lost",
        renderCell: (row) => row.record
      },
      createNumberColumn("playoff_probability", "Playoff odds", formatOdds),
      createNumberColumn("championship_probability", "Title odds", formatOdds),
      createIntervalColumn(
        "projected_points",
        "Projected points",
        teams,
        formatInteger,
        "80% interval",
        ["points_lower", "points_upper"]
      ),
      GAMES_COLUMN,
      createNumberColumn("goals_for", "Goals", formatInteger, "for"),
      createNumberColumn("goals_against", "Goals", formatInteger, "against"),
      createNumberColumn("goal_diff", "Difference", formatSignedInteger, "goals")
    ];
    const groups = getDistinctValues(
      sortRows(sortRows(teams, `-${groupKey}`), "-conference"),
      groupKey
    );
    const [{ as_of, is_schedule_approximated, is_suspended }] = orderedTeams;
    return renderSection(
      "Standings",
      groups.map(
        (group) => renderTablePanel(
          group ?? "League",
          // Records sort by the league's order, with its tiebreakers.
          filterRows(orderedTeams, { [groupKey]: group }).map((row) => ({
            ...row,
            standing: -row.league_rank
          })),
          columns,
          { isRanked: () => true }
        )
      ),
      renderCaption(
        "Records count the finished games in this run.",
        as_of && ` The odds are as of ${formatDate(as_of)}.`,
        is_suspended && " The season was suspended, and these odds follow its revised playoff format.",
        is_schedule_approximated && " The run lacks a schedule for some of the remaining games, so their opponents are approximated."
      )
    );
  }
  function renderStrengths(teams, season) {
    const hasWar = METADATA.headlineMetric === "war" && hasValues(teams, "war");
    const columns = [
      createTeamColumn(season),
      createNumberColumn("rating", "Team rating", formatRating, "goals a game"),
      ...Object.entries(METADATA.teamRatingComponents).map(
        ([key, label]) => createNumberColumn(key, label, formatRating, "goals a game")
      ),
      createNumberColumn("war", "WAR", formatSignedTotal, "wins"),
      ...createOnIceColumns("5v5"),
      ...hasWar ? [] : [
        createNumberColumn("skaters_direct", "Skaters' Direct", formatSignedTotal, METADATA.unit),
        createNumberColumn("goalies_direct", "Goalies' Direct", formatSignedTotal, METADATA.unit)
      ]
    ];
    return renderTablePanel("Strengths and weaknesses", teams, columns, {
      sort: hasValues(teams, "rating") ? "rating" : "skaters_direct",
      isRanked: () => true,
      csv: { season, filters: [] }
    });
  }

  // src/puckvalue/report/web/scripts/main.js
  var PAGES = /* @__PURE__ */ new Map([
    ["leaders", { render: renderLeadersPage, label: "Leaders" }],
    ["player", { render: renderPlayerPage, parent: "leaders" }],
    ["compare", { render: renderComparePage, label: "Compare" }],
    ["teams", { render: renderTeamsPage, label: "Teams" }],
    ["team", { render: renderTeamPage, parent: "teams" }],
    ["games", { render: renderGamesPage, label: "Games" }],
    ["game", { render: renderGamePage, parent: "games" }],
    ["actions", { render: renderActionsPage, label: "Actions" }],
    ["pay", { render: renderSalariesPage, label: "Pay" }],
    ["league", { render: renderLeaguePage, label: "League" }],
    ["trust", { render: renderEvaluationPage, label: "Can I trust it?" }]
  ]);
  var mainElement = requireElement("main");
  var latestRenderId = 0;
  async function renderPageContent(page, query) {
    const season = findSeason(query.season || METADATA.defaultSeasonKey);
    if (!season) return renderMissingSeason(page, query);
    try {
      return await PAGES.get(page)?.render(query, season) ?? renderNotFound("page");
    } catch (error) {
      console.error(error);
      return renderPageHeader(
        "This page cannot be shown",
        /** @type {Error} */
        error.message
      );
    }
  }
  function renderMissingSeason(page, query) {
    const links = METADATA.seasons.map(({ key, label }, index) => [
      index > 0 && ", ",
      renderLink(page, { ...query, season: key }, label)
    ]);
    return renderPageHeader("No such season", [
      `This report lacks \u201C${query.season}\u201D. It has `,
      links,
      "."
    ]);
  }
  function renderNavigation(page, { season }) {
    const activePage = PAGES.get(page)?.parent ?? page;
    return [...PAGES].map(([name, { label }]) => {
      const href = formatRoute(name, { season: findSeason(season)?.key });
      return label && createElement("a", { href, "aria-current": name === activePage && "page" }, label);
    });
  }
  async function renderCurrentRoute() {
    const renderId = ++latestRenderId;
    const { page, query } = getCurrentRoute();
    const content = await renderPageContent(page, query);
    if (renderId !== latestRenderId) return false;
    mainElement.replaceChildren(...flattenContent(content));
    disposeDetachedCharts();
    const heading = mainElement.querySelector("h1")?.textContent;
    document.title = `${heading} \xB7 puckvalue${METADATA.isSimulated ? " (simulated)" : ""}`;
    requireElement("navigation").replaceChildren(...flattenContent(renderNavigation(page, query)));
    return true;
  }
  async function handleQueryChange() {
    const focusedId = document.activeElement?.id ?? "";
    mainElement.style.minHeight = `${mainElement.offsetHeight}px`;
    if (await renderCurrentRoute())
      document.getElementById(focusedId)?.focus({ preventScroll: true });
  }
  async function restoreHistoryEntry() {
    const scrollPosition = readViewState("scrollPosition", 0);
    if (!await renderCurrentRoute()) return;
    mainElement.style.minHeight = "";
    const isInitialPage = latestRenderId === 1;
    if (!isInitialPage) mainElement.focus({ preventScroll: true });
    scrollTo(0, scrollPosition);
    if (!scrollPosition) return;
    const renderId = latestRenderId;
    await waitForCharts();
    if (renderId === latestRenderId) scrollTo(0, scrollPosition);
  }
  function saveScrollPosition() {
    writeViewState("scrollPosition", scrollY);
  }
  function hasLineups() {
    return findSeason(getCurrentRoute().query.season || METADATA.defaultSeasonKey)?.hasLineups ?? true;
  }
  globalThis.registerDataBundle = registerDataBundle;
  history.scrollRestoration = "manual";
  for (const type of ["scrollend", "click"])
    addEventListener(type, saveScrollPosition, { capture: true });
  addEventListener("hashchange", restoreHistoryEntry);
  addEventListener(QUERY_CHANGE_EVENT, handleQueryChange);
  requireElement("skip-link").onclick = (event) => {
    event.preventDefault();
    mainElement.focus();
  };
  requireElement("footer").append(
    `Made with puckvalue from ${formatCount(METADATA.gameCount, METADATA.isSimulated ? "simulated game" : "game")}, `,
    `by the ${METADATA.method} model with the reward \u201C${METADATA.reward.replaceAll("_", " ")}\u201D. `,
    "The method follows Schulte, Zhao and Routley (2015) and Sans Fuentes (2019)."
  );
  initializePlayerSearch();
  initializeGlossary(mainElement, requireElement("glossary"), hasLineups);
  restoreHistoryEntry();
})();
