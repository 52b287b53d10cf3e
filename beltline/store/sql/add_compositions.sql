INSERT INTO compositions AS old
    (line, bucket, model, material, objects, area_mm2, mass_g, assumed_mass_g)
VALUES (
    %(line)s, %(bucket)s, %(model)s, %(material)s,
    %(objects)s, %(area_mm2)s, %(mass_g)s, %(assumed_mass_g)s
)
ON CONFLICT (line, bucket, model, material) DO UPDATE SET
    objects = old.objects + excluded.objects,
    area_mm2 = old.area_mm2 + excluded.area_mm2,
    mass_g = old.mass_g + excluded.mass_g,
    assumed_mass_g = old.assumed_mass_g + excluded.assumed_mass_g
