package zoo

import "cldkt-gpu/model"

// sized completes a baseline's settings for a log. A network first sits on a plateau for some hundred steps,
// whatever the log's size. So a small log gets small batches, and patience that outlasts the plateau.
func sized(size model.Size, c model.Config) model.Config {
	const stepsPerEpoch, patientSteps = 100, 400
	windows := max(size.Windows(c.Window), 1)
	c.Batch = max(8, min(windows/stepsPerEpoch, 32))
	c.Patience = max(2, min(patientSteps*c.Batch/windows, 20))
	c.Average, c.Epochs, c.Seed = 1, 200, 1
	return c
}
