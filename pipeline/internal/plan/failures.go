package plan

import "fmt"

// failures returns why steps could not be planned. What keeps a whole machine from
// answering is told once, and not for each of its resources.
func (p *Plan) failures() (all []error) {
	told := map[string]bool{}
	for _, s := range p.Steps {
		err, machine := s.failure, s.Machine()
		if err != nil && machine != "" && s.reply.Err != nil {
			cause := machine + "\x00" + s.reply.Err.Error()
			if told[cause] {
				continue
			}
			if told[cause] = true; p.Expand != nil && p.Graph.Targets[machine] == nil {
				err = fmt.Errorf("%w\n%s has left the bundle; if it is gone for good, forget it with `belay state rm '*@%[2]s'`", err, machine)
			}
		}
		if err != nil {
			all = append(all, err)
		}
	}
	return all
}
