-- Standard benchmark data: two tables, the same rows on every run.
SET @orders = ROUND(5000000 * @scale), @trips = ROUND(2000000 * @scale);
SET time_zone = '+00:00', sql_log_bin = 0, cte_max_recursion_depth = 100000;
DROP DATABASE IF EXISTS bench;
CREATE DATABASE bench;
USE bench;

CREATE TABLE seq (n INT PRIMARY KEY);
INSERT INTO seq WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 99999) SELECT n FROM s;

-- A shop's orders: keys, money, an enum and free text.
CREATE TABLE orders (
  id BIGINT PRIMARY KEY,
  user_id INT NOT NULL,
  product_id INT NOT NULL,
  quantity INT NOT NULL,
  unit_price DECIMAL(10,2) NOT NULL,
  total_amount DECIMAL(12,2) GENERATED ALWAYS AS (quantity * unit_price) STORED,
  order_date TIMESTAMP NOT NULL,
  status ENUM('pending','confirmed','shipped','delivered','cancelled') NOT NULL,
  shipping_address VARCHAR(200),
  notes TEXT
);

-- Taxi trips: wide and mostly numeric.
CREATE TABLE trips (
  id BIGINT PRIMARY KEY,
  vendor_id TINYINT NOT NULL,
  pickup_at DATETIME NOT NULL,
  dropoff_at DATETIME NOT NULL,
  passengers TINYINT,
  distance DOUBLE,
  pickup_lon DOUBLE, pickup_lat DOUBLE, dropoff_lon DOUBLE, dropoff_lat DOUBLE,
  rate_code SMALLINT,
  stored_flag CHAR(1),
  payment_type VARCHAR(16),
  fare DECIMAL(8,2), extra DECIMAL(8,2), tax DECIMAL(8,2), tip DECIMAL(8,2), tolls DECIMAL(8,2), total DECIMAL(8,2),
  pickup_zone SMALLINT, dropoff_zone SMALLINT
);

DELIMITER //
CREATE PROCEDURE add_orders(first_id BIGINT, how_many INT)
  INSERT INTO orders (id, user_id, product_id, quantity, unit_price, order_date, status, shipping_address, notes)
  SELECT id, 1 + a % 500000, 1 + b % 20000, 1 + c % 9, 1 + (a DIV 7 % 99900) / 100,
         FROM_UNIXTIME(1735689600 + id * 6 + b % 6), 1 + c DIV 11 % 5,
         CONCAT(1 + a % 9999, ' ', ELT(1 + b % 6, 'Mill','Harbour','Station','Orchard','Königs','Lake'), ' Road, ',
                ELT(1 + c % 7, 'Oslo','Toronto','São Paulo','Leeds','Pune','Lyon','Perth'), ' ', 10000 + b DIV 13 % 89999),
         IF(c % 4 = 0, CONCAT('ref ', h), NULL)
  FROM (SELECT id, h, CAST(CONV(SUBSTR(h, 1, 8), 16, 10) AS UNSIGNED) a, CAST(CONV(SUBSTR(h, 9, 8), 16, 10) AS UNSIGNED) b,
               CAST(CONV(SUBSTR(h, 17, 8), 16, 10) AS UNSIGNED) c
        FROM (SELECT first_id + n id, LEFT(SHA2(first_id + n, 256), 32) h FROM seq WHERE n < how_many LIMIT 100000) x LIMIT 100000) y//

CREATE PROCEDURE add_trips(first_id BIGINT, how_many INT)
  INSERT INTO trips
  SELECT id, 1 + a % 3, FROM_UNIXTIME(1735689600 + id * 10 + a % 10), FROM_UNIXTIME(1735689700 + id * 10 + b % 3000),
         IF(c % 50 = 0, NULL, 1 + c % 6), (b % 3000) / 100,
         -74 + (a % 200000) / 1e6, 40.6 + (b % 200000) / 1e6, -74 + (c % 200000) / 1e6, 40.6 + (a DIV 9 % 200000) / 1e6,
         1 + c % 6, IF(a % 100 = 0, 'Y', 'N'), ELT(1 + b % 4, 'card','cash','no charge','dispute'),
         3 + b % 6000 / 100, a % 3 / 2, 0.5, c % 1500 / 100, IF(a % 20 = 0, 6.55, 0),
         3.5 + b % 6000 / 100 + a % 3 / 2 + c % 1500 / 100 + IF(a % 20 = 0, 6.55, 0), 1 + a % 263, 1 + c % 263
  FROM (SELECT id, CAST(CONV(SUBSTR(h, 1, 8), 16, 10) AS UNSIGNED) a, CAST(CONV(SUBSTR(h, 9, 8), 16, 10) AS UNSIGNED) b,
               CAST(CONV(SUBSTR(h, 17, 8), 16, 10) AS UNSIGNED) c
        FROM (SELECT first_id + n id, SHA2(-(first_id + n), 256) h FROM seq WHERE n < how_many LIMIT 100000) x LIMIT 100000) y//

CREATE PROCEDURE fill()
BEGIN
  DECLARE done BIGINT DEFAULT 0;
  WHILE done < @orders DO CALL add_orders(done + 1, LEAST(100000, @orders - done)); SET done = done + 100000; END WHILE;
  SET done = 0;
  WHILE done < @trips DO CALL add_trips(done + 1, LEAST(100000, @trips - done)); SET done = done + 100000; END WHILE;
END//
DELIMITER ;

CALL fill();
ANALYZE TABLE orders, trips;
