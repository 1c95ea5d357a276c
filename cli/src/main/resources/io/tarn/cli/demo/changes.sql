USE demo_db;
START TRANSACTION;

-- MySQL logs only the user's row, and none of the orders and sessions that go with it.
SELECT MIN(user_id) INTO @leaving FROM orders;
DELETE FROM users WHERE id = @leaving;

INSERT INTO users (username, email, country) VALUES (UUID(), 'new@example.com', 'Norway');
SET @customer = LAST_INSERT_ID();
INSERT INTO user_sessions (user_id, device) VALUES (@customer, 'phone');
INSERT INTO orders (user_id, product_id, quantity, unit_price)
SELECT @customer, id, 1 + id % 3, price FROM products ORDER BY id LIMIT 100;

-- These rows move to another partition of the lake.
UPDATE orders SET status = 'shipped' WHERE status = 'pending' ORDER BY id LIMIT 50;
UPDATE products SET price = price + 1 WHERE category = 'Books';

COMMIT
