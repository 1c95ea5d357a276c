# What `./tarn demo` runs. For your own MySQL, edit a copy and pass it to `./tarn apply`, which fills in the variables.
connections:
  shop: {type: mysql, host: 127.0.0.1, port: "${SHOP_PORT}", user: tarn, password: "${SHOP_PASSWORD}"}

jobs:
  iceberg_job:                    # writes the namespace iceberg_job_demo_db
    source: shop
    database: demo_db             # all its tables, later ones too, unless `include` or `exclude` is given
    commit_interval: 1s
    tables:
      users: {partition: "/{created_at, month}/{country, identity}"}
      products: {partition: "/{category, identity}"}
      orders: {partition: "/{order_date, month}/{status, identity}"}
      user_sessions: {partition: "/{login_time, day}"}

layers:
  orders_curated:
    kind: silver
    table: demo_lakehouse_silver.orders_curated
    partition: "/{order_month, identity}/{status, identity}"
    key: [order_id]
    sql: >
      SELECT id AS order_id, user_id, product_id, status, toStartOfMonth(order_date) AS order_month, order_date, total_amount
      FROM iceberg_job_demo_db.orders
  order_metrics:
    kind: gold
    table: gold.ch_gold_order_metrics
    from: demo_lakehouse_silver.orders_curated
    dimensions: [order_month, status]
    measures:
      user_count: uniqExact(user_id)
      order_count: count()
      gross_revenue: sum(total_amount)
      avg_order_value: avg(total_amount)
