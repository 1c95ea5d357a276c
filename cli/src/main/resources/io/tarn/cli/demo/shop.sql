DROP DATABASE IF EXISTS demo_db;
CREATE DATABASE demo_db CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci;
USE demo_db;

CREATE TABLE users (
  id INT PRIMARY KEY AUTO_INCREMENT,
  username VARCHAR(50) NOT NULL UNIQUE,
  email VARCHAR(100) NOT NULL,
  country VARCHAR(50) NOT NULL,
  status ENUM('active', 'inactive', 'premium') NOT NULL DEFAULT 'active',
  created_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE products (
  id INT PRIMARY KEY AUTO_INCREMENT,
  name VARCHAR(100) NOT NULL,
  category VARCHAR(50) NOT NULL,
  price DECIMAL(10,2) NOT NULL,
  in_stock BOOLEAN NOT NULL DEFAULT TRUE
);

CREATE TABLE orders (
  id INT PRIMARY KEY AUTO_INCREMENT,
  user_id INT NOT NULL,
  product_id INT NOT NULL,
  quantity INT NOT NULL,
  unit_price DECIMAL(10,2) NOT NULL,
  total_amount DECIMAL(12,2) GENERATED ALWAYS AS (quantity * unit_price) STORED,
  status ENUM('pending', 'confirmed', 'shipped', 'delivered', 'cancelled') NOT NULL DEFAULT 'pending',
  order_date TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE,
  FOREIGN KEY (product_id) REFERENCES products (id) ON DELETE CASCADE
);

CREATE TABLE user_sessions (
  id INT PRIMARY KEY AUTO_INCREMENT,
  user_id INT NOT NULL,
  device ENUM('desktop', 'phone', 'tablet') NOT NULL,
  login_time TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
  logout_time TIMESTAMP NULL,
  is_active BOOLEAN NOT NULL DEFAULT TRUE,
  FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE
);

-- Each row's number, and three numbers that look random but are the same on every machine.
SET cte_max_recursion_depth = 10000;
CREATE TEMPORARY TABLE dice
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 10000)
SELECT n, CRC32(SHA2(n, 224)) AS a, CRC32(SHA2(n, 256)) AS b, CRC32(SHA2(n, 384)) AS c FROM numbers;

INSERT INTO users
SELECT n, CONCAT('user', n), CONCAT('user', n, '@example.com'),
       ELT(1 + a % 13, 'Australia', 'Brazil', 'Canada', 'France', 'Germany', 'India', 'Japan', 'Kenya', 'Mexico',
           'Norway', 'Spain', 'United Kingdom', 'United States'),
       ELT(1 + b % 5, 'active', 'active', 'active', 'inactive', 'premium'),
       NOW() - INTERVAL 365 DAY - INTERVAL c % (90 * 86400) SECOND
FROM dice WHERE n <= 1000;

INSERT INTO products
SELECT n, CONCAT(ELT(1 + a % 4, 'Compact', 'Classic', 'Sturdy', 'Deluxe'), ' ',
                 ELT(1 + n % 6, 'atlas', 'raincoat', 'speaker', 'trowel', 'kettle', 'racket'), ' ', n),
       ELT(1 + n % 6, 'Books', 'Clothing', 'Electronics', 'Garden', 'Kitchen', 'Sports'),
       (499 + b % 30000) / 100, c % 10 > 0
FROM dice WHERE n <= 200;

INSERT INTO orders (id, user_id, product_id, quantity, unit_price, status, order_date)
SELECT n, 1 + a % 1000, products.id, 1 + c % 4, price,
       ELT(1 + c DIV 4 % 8, 'pending', 'confirmed', 'shipped', 'cancelled', 'delivered', 'delivered', 'delivered', 'delivered'),
       NOW() - INTERVAL (10000 - n) * 3150 + a % 3000 SECOND
FROM dice JOIN products ON products.id = 1 + b % 200;

INSERT INTO user_sessions
SELECT n, 1 + b % 1000, 1 + a % 3, login, IF(c % 20 = 0, NULL, login + INTERVAL 60 + c % 3500 SECOND), c % 20 = 0
FROM (SELECT *, NOW() - INTERVAL 3600 + (5000 - n) * 500 SECOND AS login FROM dice WHERE n <= 5000) AS sessions;

DROP TEMPORARY TABLE dice
