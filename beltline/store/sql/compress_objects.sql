DO $$
BEGIN
    IF EXISTS (
        SELECT FROM timescaledb_information.hypertables
        WHERE hypertable_name = 'objects' AND NOT compression_enabled
    ) THEN
        ALTER TABLE objects SET (
            timescaledb.compress,
            timescaledb.compress_segmentby = 'line, material',
            timescaledb.compress_orderby = 'time'
        );
        PERFORM add_compression_policy('objects', interval '7 days');
    END IF;
END $$
