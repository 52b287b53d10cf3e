\getenv password BELTLINE_READER_PASSWORD
ALTER ROLE beltline_reader PASSWORD :'password';
