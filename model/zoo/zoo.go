// Package zoo registers the built-in models, one file for each. Packages train and live import it.
package zoo

import "cldkt-gpu/model"

func init() { model.Default = plusName }
