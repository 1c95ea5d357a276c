-- Foreign key actions on tables made while streaming, and on a parent that was dropped and made again.
-- phase: before
CREATE TABLE p (id INT PRIMARY KEY);
INSERT INTO p VALUES (1),(2),(3);
-- phase: after
CREATE TABLE c (id INT PRIMARY KEY, p INT, note TEXT, CONSTRAINT f FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);
INSERT INTO c VALUES (1,1,'a'),(2,2,'b'),(3,3,'c');
CREATE TABLE g (c INT, FOREIGN KEY (c) REFERENCES c (id) ON DELETE CASCADE);
INSERT INTO g VALUES (1),(1),(2);
DELETE FROM p WHERE id=1;
CREATE TABLE c2 LIKE c;
INSERT INTO c2 SELECT * FROM c;
DELETE FROM p WHERE id=2;
SET foreign_key_checks=0;
DROP TABLE p;
CREATE TABLE p (id INT PRIMARY KEY);
INSERT INTO p VALUES (3);
SET foreign_key_checks=1;
DELETE FROM p;
