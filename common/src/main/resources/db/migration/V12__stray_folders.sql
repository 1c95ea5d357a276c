-- Folders of dropped tables and views that lie outside their namespace's own folder, as after a rename.
CREATE TABLE stray_folders (
    location  text COLLATE "C" PRIMARY KEY,
    namespace text NOT NULL
);
