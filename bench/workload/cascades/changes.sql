-- 10,000 transactions, each of which deletes a customer or, one time in five, changes its key.
-- It prints the customers changed. Each has about ten orders, which the binlog does not mention.
USE bench;

DELIMITER //
CREATE PROCEDURE churn()
BEGIN
  DECLARE t BIGINT DEFAULT 0;
  WHILE t < 10000 * @scale DO
    IF t % 5 = 0 THEN
      UPDATE shop_customers SET id = -id WHERE id = 1 + t * 10;
    ELSE
      DELETE FROM shop_customers WHERE id = 1 + t * 10;
    END IF;
    SET t = t + 1;
  END WHILE;
  SELECT t AS rows_changed;
END//
DELIMITER ;

CALL churn();
