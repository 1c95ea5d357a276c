// Writes dashboards/*.json with Grafana's own SDK: npm ci && node dashboards.js
import { writeFileSync } from 'node:fs';
import * as barchart from '@grafana/grafana-foundation-sdk/barchart';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import * as table from '@grafana/grafana-foundation-sdk/table';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';

const PROMETHEUS = { type: 'prometheus', uid: 'prometheus' };
const CLICKHOUSE = { type: 'grafana-clickhouse-datasource', uid: 'clickhouse' };
const GOLD = 'gold.ch_gold_order_metrics';

const legend = () => new common.VizLegendOptionsBuilder().showLegend(true);
const colours = (...steps) => new dashboard.ThresholdsConfigBuilder().mode(dashboard.ThresholdsMode.Absolute).steps(steps);
const PLAIN = colours({ value: null, color: 'blue' });
const NONE_IS_GOOD = colours({ value: null, color: 'green' }, { value: 1, color: 'red' });
const ONE_IS_GOOD = colours({ value: null, color: 'red' }, { value: 1, color: 'green' });

const rate = (counter, by) => `sum by (${by}) (rate(${counter}[$__rate_interval]))`;
const mean = (timer, by) => `${rate(`${timer}_seconds_sum`, by)} / ${rate(`${timer}_seconds_count`, by)}`;
// Every gateway and catalog reports the same jobs and tables.
const once = (gauge, by = 'name') => `max by (${by}) (${gauge})`;

const promql = (expression, name, index = 0) =>
  new prometheus.DataqueryBuilder().refId('ABCDE'[index]).expr(expression).legendFormat(name);
// The SDK has no builder for this plugin's queries. Format 1 is a table.
const sql = (rawSql) => ({ build: () => ({ refId: 'A', editorType: 'sql', queryType: 'table', format: 1, rawSql }) });

const chart = (title, unit, series) =>
  new timeseries.PanelBuilder()
    .title(title).unit(unit).min(0).span(8).height(8).fillOpacity(10).legend(legend())
    .datasource(PROMETHEUS)
    .targets(Object.entries(series).map(([name, expression], index) => promql(expression, name, index).range()));

const figure = (title, unit, thresholds) =>
  new stat.PanelBuilder()
    .title(title).unit(unit).span(6).height(4).thresholds(thresholds)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']));

const now = (title, unit, expression, thresholds = PLAIN, name = '__auto') =>
  figure(title, unit, thresholds).datasource(PROMETHEUS).withTarget(promql(expression, name).instant());

const total = (title, unit, measure) =>
  figure(title, unit, PLAIN).datasource(CLICKHOUSE).withTarget(sql(`SELECT toFloat64(${measure}) AS total FROM ${GOLD}`));

const bars = (title, unit, query) =>
  new barchart.PanelBuilder()
    .title(title).unit(unit).span(12).height(9).legend(legend()).datasource(CLICKHOUSE).withTarget(sql(query));

function write(name, title, rows) {
  const board = new dashboard.DashboardBuilder(`Tarn: ${title}`)
    .uid(`tarn-${name}`).tags(['tarn']).refresh('10s').time({ from: 'now-1h', to: 'now' })
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .link(new dashboard.DashboardLinkBuilder('Tarn').type(dashboard.DashboardLinkType.Dashboards).tags(['tarn']));
  let id = 0;
  for (const [row, panels] of Object.entries(rows)) {
    board.withRow(new dashboard.RowBuilder(row).id(++id));
    panels.forEach((panel) => board.withPanel(panel.id(++id)));
  }
  writeFileSync(new URL(`dashboards/${name}.json`, import.meta.url), `${JSON.stringify(board.build(), null, 1)}\n`);
}

write('pipelines', 'pipelines', {
  Now: [
    now('Jobs', 'none', `count(${once('tarn_job_failing')})`),
    now('Failing', 'none', `sum(${once('tarn_job_failing')} or vector(0)) + sum(${once('tarn_layer_failing')} or vector(0)) + sum(${once('tarn_load_failing')} or vector(0))`, NONE_IS_GOOD),
    now('Highest lag', 's', 'max(tarn_job_lag_seconds)'),
    now('Least binlog left', 's', 'min(tarn_job_binlog_retention_left_seconds)', colours({ value: null, color: 'red' }, { value: 86400, color: 'green' })),
  ],
  Jobs: [
    chart('Lag', 's', { '{{name}}': once('tarn_job_lag_seconds') }),
    chart('Rows', 'rowsps', {
      '{{name}} changes': rate('tarn_job_changes_total', 'name'),
      '{{name}} snapshot': rate('tarn_job_snapshot_rows_total', 'name'),
    }),
    chart('Bytes written to the lake', 'Bps', { '{{content}}': rate('tarn_writer_written_bytes_total', 'content') }),
    chart('Snapshot progress', 'percentunit', { '{{name}}': once('tarn_job_snapshot_progress_ratio') }).max(1),
    chart('Commit time', 's', { mean: mean('tarn_writer_commit', ''), longest: 'max(tarn_writer_commit_seconds_max)' }),
    chart('Binlog retention left', 's', { '{{name}}': 'min by (name) (tarn_job_binlog_retention_left_seconds)' }),
  ],
  Layers: [
    chart('Layer lag', 's', { '{{name}}': once('tarn_layer_lag_seconds') }),
    chart('Refreshes', 'ops', { '{{name}}': once('rate(tarn_layer_refreshes_total[$__rate_interval])') }),
    chart('Refresh time', 's', { '{{name}}': once('tarn_layer_last_refresh_duration_seconds') }),
  ],
  Loads: [
    chart('Rows loaded', 'rowsps', { '{{name}}': once('rate(tarn_load_rows_total[$__rate_interval])') }),
    chart('Load lag', 's', { '{{name}}': once('tarn_load_overdue_seconds') }),
    chart('Load errors', 'none', {
      '{{name}} failing': once('tarn_load_failing'),
      '{{name}} dead letters': once('tarn_load_dead_letters'),
    }),
  ],
});

const lake = (gauge) => once(`tarn_lake_${gauge}`, 'writer');

write('lake', 'lake health', {
  Now: [
    now('Tables', 'none', `sum(${lake('tables')})`),
    now('Rows', 'short', `sum(${lake('stored_rows')}) - sum(${lake('deleted_rows')})`),
    now('Size', 'bytes', `sum(${lake('size_bytes')})`),
    now('Failed maintenance in an hour', 'none', 'round(sum(increase(tarn_writer_maintenance_failures_total[1h])))', NONE_IS_GOOD),
  ],
  Files: [
    chart('Data files', 'none', { '{{writer}}': lake('data_files') }),
    chart('Delete files', 'none', { '{{writer}}': lake('delete_files') }),
    chart('Deleted share of stored rows', 'percentunit', { '{{writer}}': `${lake('deleted_rows')} / ${lake('stored_rows')}` }),
    chart('Size', 'bytes', { '{{writer}}': lake('size_bytes') }),
    chart('Mean file size', 'bytes', { '{{writer}}': `${lake('size_bytes')} / (${lake('data_files')} + ${lake('delete_files')})` }),
    chart('Snapshots', 'none', { '{{writer}}': lake('snapshots') }),
  ],
  Maintenance: [
    chart('Rows compacted', 'rowsps', { rows: rate('tarn_writer_compacted_rows_total', '') }),
    chart('Snapshots expired', 'ops', { snapshots: rate('tarn_writer_expired_snapshots_total', '') }),
    chart('Orphans removed', 'ops', { files: rate('tarn_writer_removed_orphans_total', '') }),
  ],
});

write('catalog', 'catalog', {
  Now: [
    now('Answers', 'bool_yes_no', 'max(tarn_dependency_up{dependency="catalog"})', ONE_IS_GOOD),
    now('Tables', 'none', `sum(${lake('tables')})`),
    now('Requests', 'reqps', rate('tarn_catalog_requests_seconds_count', '')),
    now('Server errors in an hour', 'none', 'round(sum(increase(tarn_catalog_requests_seconds_count{status=~"5.."}[1h]))) or vector(0)', NONE_IS_GOOD),
  ],
  Engines: [
    chart('Requests by status', 'reqps', { '{{method}} {{status}}': rate('tarn_catalog_requests_seconds_count', 'method, status') }),
    chart('Requests by instance', 'reqps', { '{{instance}}': rate('tarn_catalog_requests_seconds_count', 'instance') }),
    chart('Request time', 's', { mean: mean('tarn_catalog_requests', ''), longest: 'max(tarn_catalog_requests_seconds_max)' }),
  ],
  'Jobs and layers': [
    chart('Commits', 'ops', { '{{instance}}': rate('tarn_catalog_commit_seconds_count', 'instance') }).span(12),
    chart('Commit time', 's', { mean: mean('tarn_catalog_commit', ''), longest: 'max(tarn_catalog_commit_seconds_max)' }).span(12),
  ],
});

const INSTANCE = '{{service}} {{instance}}';
const heap = (gauge) => `sum by (service, instance) (${gauge}{job="tarn", area="heap"} >= 0)`;

write('cluster', 'cluster', {
  Now: [
    now('Instances', 'none', 'sum by (service) (up{job="tarn"})', ONE_IS_GOOD, '{{service}}').span(12),
    now('Answers', 'bool_yes_no', once('tarn_dependency_up', 'dependency'), ONE_IS_GOOD, '{{dependency}}').span(12),
  ],
  Work: [
    chart('Jobs', 'none', { '{{instance}}': 'count by (instance) (tarn_job_commits_total)' }),
    chart('Rows written', 'rowsps', { '{{instance}}': rate('tarn_writer_rows_total', 'instance') }),
    chart('API requests', 'reqps', { '{{instance}} {{status}}': rate('tarn_api_requests_seconds_count', 'instance, status') }),
  ],
  Processes: [
    chart('CPU', 'percentunit', { [INSTANCE]: 'process_cpu_usage{job="tarn"}' }),
    chart('Heap in use', 'percentunit', { [INSTANCE]: `${heap('jvm_memory_used_bytes')} / ${heap('jvm_memory_max_bytes')}` }),
    chart('Time in garbage collection', 'percentunit', { [INSTANCE]: rate('jvm_gc_pause_seconds_sum{job="tarn"}', 'service, instance') }),
    chart('Rows held by writers', 'bytes', { '{{instance}}': 'tarn_writer_buffered_bytes' }),
    chart('Free disk', 'bytes', { [`${INSTANCE} {{folder}}`]: 'tarn_disk_free_bytes' }),
    chart('Uptime', 's', { [INSTANCE]: 'process_uptime_seconds{job="tarn"}' }),
  ],
});

// Distinct counts and averages do not add up, so they are merged from the states that gold keeps.
const USERS = 'uniqExactMerge(_tarn_user_count)';
const AVERAGE = 'toFloat64(avgMerge(_tarn_avg_order_value))';
const byMonth = (measures) => `SELECT formatDateTime(order_month, '%Y-%m') AS month, ${measures} FROM ${GOLD} GROUP BY month ORDER BY month`;

write('shop', "the demo's shop", {
  'All orders': [
    total('Revenue', 'currencyUSD', 'sum(gross_revenue)'),
    total('Orders', 'short', 'sum(order_count)'),
    total('Customers', 'short', USERS),
    total('Average order', 'currencyUSD', AVERAGE),
  ],
  'By month': [
    bars('Revenue by month', 'currencyUSD', byMonth('toFloat64(sum(gross_revenue)) AS revenue')),
    bars('Orders and customers by month', 'short', byMonth(`sum(order_count) AS orders, ${USERS} AS customers`)),
  ],
  'By status': [
    new table.PanelBuilder()
      .title('Orders by status').span(24).height(8).datasource(CLICKHOUSE)
      .withTarget(sql(`SELECT status, sum(order_count) AS orders, ${USERS} AS customers, toFloat64(sum(gross_revenue)) AS revenue, ${AVERAGE} AS average FROM ${GOLD} GROUP BY status ORDER BY revenue DESC`)),
  ],
});
