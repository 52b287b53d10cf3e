"""Arrays in, arrays out: calibration, preprocessing and segmentation."""
