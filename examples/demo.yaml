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
