-- ClickHouse's UUID of the table that holds a load's rows.
ALTER TABLE load_progress ADD COLUMN target_id text;
