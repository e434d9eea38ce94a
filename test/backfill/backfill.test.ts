// One file for jest, since loading the rig for each would cost as much as its cases do.
import './takers-cases';
import './resuming-cases';
import './pacing-cases';
